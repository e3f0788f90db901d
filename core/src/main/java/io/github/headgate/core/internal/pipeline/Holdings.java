package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.hold.Hold;
import io.github.headgate.core.internal.metering.Metering;
import io.github.headgate.core.internal.rate.Booking;
import io.github.headgate.core.internal.rate.RateCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a request that goes through {@link StagedAdmission} has spent or holds, and how each part comes back. Safe for any thread,
 * because the client may leave at any moment: what is added after the end is given back at once.
 */
public final class Holdings {

    private final Ticket ticket;
    private final List<Booking> bookings = new ArrayList<>(1);
    private final List<Hold> holds = new ArrayList<>(1);
    private volatile @Nullable Metering metering;
    private volatile Supplier<BodyReceipt> receipt = () -> BodyReceipt.NO_ANSWER;

    /** From admission until the settlement. */
    private @Nullable RateCheck unsettled;

    private boolean readingBody;
    private boolean ended;

    Holdings(Ticket ticket) {
        this.ticket = ticket;
    }

    /** Null unless the request is charged from its response's body. */
    public @Nullable Metering metering() {
        return metering;
    }

    /** Whether anything is to come back at the end of the response's body. */
    public synchronized boolean lastsUntilBodyEnds() {
        return !holds.isEmpty();
    }

    /** Whether a live policy is to be charged, so that the request may be changed to get a readable response. */
    public boolean mustReadResponse() {
        return metering != null
                && ticket.policies().stream().anyMatch(applied -> !applied.dryRun && applied.policy.meters());
    }

    /** Says where to learn how the latest try at the upstream has gone. */
    public void watch(Supplier<BodyReceipt> latestTry) {
        receipt = latestTry;
    }

    void meter(Metering lines) {
        metering = lines;
    }

    /** What was paid for the right to send a body stays spent if that body is bad or is broken off. */
    synchronized void setReadingBody(boolean reading) {
        readingBody = reading;
    }

    void add(Booking booking) {
        synchronized (this) {
            bookings.add(booking);
        }
        endAgainIfOver();
    }

    void add(Hold hold) {
        synchronized (this) {
            holds.add(hold);
        }
        endAgainIfOver();
    }

    private void endAgainIfOver() {
        boolean over;
        synchronized (this) {
            over = ended;
        }
        if (over) {
            end();
        }
    }

    /** The bookings become part of the check, and are from now on refunded only with it. */
    synchronized void onAdmitted(RateCheck passed) {
        bookings.forEach(booking -> passed.include(booking.check()));
        bookings.clear();
        unsettled = passed;
    }

    /** The ticket has refunded the whole check, so nothing is left to settle. */
    synchronized void onRefunded() {
        unsettled = null;
    }

    /** Settles an admitted request, refunds any other, and frees its places. It is safe to repeat. */
    public void end() {
        List<Booking> unused;
        List<Hold> held;
        RateCheck passed;
        synchronized (this) {
            ended = true;
            unused = readingBody ? List.of() : List.copyOf(bookings);
            held = List.copyOf(holds);
            passed = unsettled;
            bookings.clear();
            holds.clear();
            unsettled = null;
        }
        try {
            unused.forEach(Booking::giveBack);
            Metering lines = metering;
            if (passed != null && lines != null) {
                Set<String> estimated = lines.settle(passed, receipt.get());
                ticket.policies().stream()
                        .filter(applied -> estimated.contains(applied.policy.name))
                        .forEach(applied -> applied.policy.state.estimated.increment());
            }
        } finally {
            // After the charges, so that no other request finds an amount neither held nor spent.
            held.forEach(Hold::release);
        }
    }
}
