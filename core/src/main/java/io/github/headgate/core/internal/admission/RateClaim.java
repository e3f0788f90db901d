package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.RuleIdentity;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.rate.TurnQueues;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.KeyTableSegment;
import io.github.headgate.core.internal.table.LatestRequest;
import io.github.headgate.core.internal.table.TopKeys;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A claim on one key of a rate limit, in every window of the rule. */
class RateClaim extends Claim {

    /** A later turn that the request may have. */
    private static final class Turn {
        /** The window that makes it wait. */
        final Gcra window;

        /** In ticks: the longest wait that any other window or rule needs. */
        long otherWait;

        TurnQueues.@Nullable Place place;

        Turn(Gcra window, long otherWait) {
            this.window = window;
            this.otherWait = otherWait;
        }
    }

    private record QueueKey(RuleIdentity rule, long key) {}

    final RateLimit rate;
    final long key;

    /** Null unless the price is in the response's body. */
    final @Nullable Reservation reservation;

    RatePrice price;
    KeyTableSegment segment;
    int slot;

    /** The slowest window if the claim refuses, and the one with the least left once it is taken. Null if unknown. */
    @Nullable
    Gcra window;

    /** In ticks: the key's debt in that window, and the wait that the test found. */
    private long debt;

    long wait;

    private long checkedAt;
    private @Nullable Turn turn;

    /** Whether it is on its address's overflow budget, because there is no room for its key. */
    boolean overflows;

    RateClaim(RateLimit rate, Round round) {
        super(rate, round);
        this.rate = rate;
        this.key = round.fingerprint(rate.selectors);
        this.price = RatePrice.of(rate, round.request);
        this.segment = rate.rule.table().segmentFor(key);
        this.reservation = rate.price == null ? null : reserve(rate.price);
    }

    private Reservation reserve(BodyPrice bodyPrice) {
        long burst = rate.rule.options().windows().stream()
                .mapToLong(Window::burst)
                .min()
                .orElseThrow();
        long budget = Math.max(rate.cost, Gcra.scaled(burst, price.scale()));
        return new Reservation(this, "rate:" + rate.rule.name(), bodyPrice, rate.cost, budget);
    }

    final long need() {
        return reservation == null ? rate.cost : reservation.demand.need();
    }

    /** A budget of tokens spends the estimate and is corrected afterwards, so that it refills during a long stream. */
    final long amount() {
        return reservation == null ? rate.upfront : reservation.demand.amount();
    }

    @Override
    final Object lock() {
        return segment;
    }

    @Override
    final boolean isLockCurrent() {
        KeyTableSegment successor = segment.mergedInto();
        if (successor != null) {
            segment = successor;
            return false;
        }
        if (!overflows && !hasRoom() && isCountedHere()) {
            overflows = true;
            segment = table().segmentFor(keyInTable());
            return false;
        }
        return true;
    }

    boolean hasRoom() {
        return rate.rule.table().hasRoomFor(key);
    }

    /** Whether this instance's own table decides. */
    boolean isCountedHere() {
        return true;
    }

    private KeyTable table() {
        return overflows ? rate.rule.table().overflow() : rate.rule.table();
    }

    private long keyInTable() {
        return overflows ? KeyHasher.fingerprint(List.of(Selector.IP), round.request) : key;
    }

    long debtIn(int index, long now) {
        return segment.debt(slot, index, price.pricing(), now);
    }

    @Override
    void test(long nanos) {
        long now = find(nanos);
        Gcra[] windows = segment.windows();
        long otherWait = 0;
        clear();
        for (int i = 0; i < windows.length; i++) {
            long own = debtIn(i, now);
            long ownWait = price.waitFor(windows[i], own, need());
            otherWait = Math.max(otherWait, Math.min(wait, ownWait));
            if (ownWait > wait) {
                wait = ownWait;
                window = windows[i];
                debt = own;
            }
        }
        if (reservation != null && reservation.neverFits(reservation.budget)) {
            refusal = Reason.NEVER_FITS;
        } else if (window != null) {
            waitOrRefuse(window, otherWait, now);
        }
    }

    final void clear() {
        refusal = null;
        waits = false;
        window = null;
        turn = null;
        wait = 0;
    }

    private long find(long nanos) {
        long now = segment.clamp(Gcra.toTicks(nanos));
        slot = segment.find(keyInTable(), price.pricing(), now);
        checkedAt = nanos;
        return now;
    }

    private void waitOrRefuse(Gcra slowest, long otherWait, long now) {
        long longest = Gcra.toTicks(allowedWait(rate.maxWaitNanos));
        if (wait <= longest) {
            waits = true;
            turn = new Turn(slowest, otherWait);
            return;
        }
        refusal = Reason.OVER_RATE;
        if (reservation != null && waitWithout(reservation.heldByOthers(), now) <= longest) {
            // Reservations are settled all the time, and mostly for less.
            wait = Math.min(wait, Gcra.toTicks(SHORTEST_RETRY_NANOS));
        }
    }

    private long waitWithout(long reserved, long now) {
        Gcra[] windows = segment.windows();
        long longest = 0;
        for (int i = 0; i < windows.length; i++) {
            long settled = windows[i].afterRefund(debtIn(i, now), reserved, price.factor());
            longest = Math.max(longest, price.waitFor(windows[i], settled, need()));
        }
        return longest;
    }

    @Override
    void take(long nanos) {
        spend(amount(), segment.clamp(Gcra.toTicks(nanos)));
        if (reservation != null) {
            reservation.hold.take();
        }
    }

    /** Under the segment's lock, with the slot found. */
    void spend(long amount, long now) {
        describe(amount, now);
        if (amount > 0) {
            segment.spend(keyInTable(), slot, amount, price.factor(), price.pricing(), now);
        }
    }

    /** Notes the window that has the least left once {@code amount} is spent. */
    final void describe(long amount, long now) {
        Gcra[] windows = segment.windows();
        for (int i = 0; i < windows.length; i++) {
            long after = amount > 0 ? windows[i].afterSpending(debtIn(i, now), amount, price.factor()) : debtIn(i, now);
            if (i == 0 || price.remaining(windows[i], after, rate.cost) < remaining()) {
                window = windows[i];
                debt = after;
            }
        }
    }

    final long remaining() {
        return price.remaining(Objects.requireNonNull(window), debt, rate.cost);
    }

    @Override
    void endRound() {
        if (reservation != null) {
            reservation.hold.endRound(isTaken());
        }
    }

    @Override
    final Progress paidFrom(@Nullable Reason refusedFor) {
        return reservation != null
                ? Progress.SERVED
                : Progress.ratePaidFrom(refusedFor, refusedFor != null && RateLimit.selectsAddress(rate.selectors));
    }

    @Override
    final void end(boolean paid, Receipt receipt) {
        try {
            long unused = amount() - (paid ? costOf(receipt) : 0);
            if (unused < 0) {
                price = RatePrice.of(rate, round.request);
                charge(-unused);
            } else if (unused > 0) {
                refund(unused);
                moveOthersUp(unused, paid);
            }
        } finally {
            if (reservation != null) {
                // After the charge, so that no other request finds an amount neither held nor spent.
                reservation.hold.giveBack();
            }
        }
    }

    private long costOf(Receipt receipt) {
        if (reservation != null) {
            return reservation
                    .defer(
                            receipt,
                            (model, reserved) -> new DeferredCharge.OnRate(
                                    model,
                                    reserved,
                                    rate.rule.name(),
                                    rate.rule.storedKeyOf(round.request),
                                    key,
                                    price.factor()))
                    .orElseGet(() -> reservation.settle(receipt));
        }
        return rate.charge == null ? rate.upfront : receipt.amountUnder(rate.charge, rate.cost);
    }

    /** Spends with no test, even into debt. */
    void charge(long amount) {
        overflows = overflows || !hasRoom();
        table().locked(keyInTable(), (current, ignored) -> {
            segment = current;
            spend(amount, find(round.state().ticker.read()));
            return current;
        });
    }

    void refund(long amount) {
        table().refund(keyInTable(), amount, price.factor(), price.pricing());
    }

    private void moveOthersUp(long refunded, boolean paid) {
        if (!paid && turn != null) {
            // A turn that was kept while waiting for a later one is in no queue. It joins for a moment, to find its
            // place.
            long left = Gcra.toNanos(wait) - (round.state().ticker.read() - checkedAt);
            (turn.place == null ? join(turn, left, nanos -> {}) : turn.place).giveBack();
        } else if (rate.maxWaitNanos > 0) {
            round.state().turns.moveUp(new QueueKey(rate.rule.identity(), keyInTable()), refunded / price.factor());
        }
    }

    /** The common limits are paid when the turn comes. Paid now, they would let many clients through at one moment. */
    @Override
    final boolean keepsWhileWaiting(Claim other) {
        return other instanceof PlaceClaim
                || (other instanceof RateClaim
                        && (Selector.areCommon(rate.selectors) || !Selector.areCommon(other.limit.selectors)));
    }

    /** However far it moves up, the request also has to wait for a claim that it keeps. */
    final void waitAlsoFor(RateClaim other) {
        Turn own = Objects.requireNonNull(turn);
        own.otherWait = Math.max(own.otherWait, other.wait);
    }

    @Override
    final boolean enqueue(Wait waiting) {
        Turn own = Objects.requireNonNull(turn);
        own.place = join(own, Gcra.toNanos(wait), nanos -> waiting.setTimer(nanos, waiting::wake));
        return true;
    }

    private TurnQueues.Place join(Turn own, long waitNanos, LongConsumer timer) {
        return round.state()
                .turns
                .enqueue(
                        new QueueKey(rate.rule.identity(), keyInTable()),
                        new TurnQueues.Turn(
                                waitNanos,
                                Gcra.toNanos(own.otherWait),
                                amount() / price.factor(),
                                own.window.intervalNanos()),
                        timer);
    }

    final TurnQueues.@Nullable Place place() {
        return turn == null ? null : turn.place;
    }

    @Override
    final void leaveQueue() {
        Objects.requireNonNull(place()).leave();
    }

    @Override
    final long retryNanos() {
        return refusal == Reason.OVER_RATE ? Gcra.toNanos(wait) : SHORTEST_RETRY_NANOS;
    }

    @Override
    final long size() {
        if (refusal == Reason.NEVER_FITS) {
            return Objects.requireNonNull(reservation).budget;
        }
        return window == null ? 0 : window.burstAt(price.scale());
    }

    /** After it was taken. */
    final RateStanding standing(long nanos) {
        return new RateStanding(
                Objects.requireNonNull(window).named(), size(), remaining(), Gcra.toNanos(debt) - (nanos - checkedAt));
    }

    /** After it refused. A request that needs more than the rule's cost may be refused while some is left. */
    final RateStanding standingWhenRefused(long retryNanos) {
        Gcra slowest = Objects.requireNonNull(window);
        long left = need() > rate.cost ? slowest.remaining(debt, price.factor(), price.scale()) : 0;
        return new RateStanding(slowest.named(), size(), left, retryNanos);
    }

    @Override
    final void count() {
        KeyTable table = rate.rule.table();
        note(table.busiest);
        if (overflows) {
            table.counter.countUntracked();
        }
        if (refusal == Reason.OVER_RATE) {
            note(rate.dryRun ? table.wouldRefuse : table.mostRefused);
        }
    }

    private void note(TopKeys top) {
        int weight = top.weigh(checkedAt);
        RequestView request = round.request;
        if (weight > 0 && !(request instanceof TopKeys.Unranked)) {
            top.note(
                    key,
                    weight,
                    checkedAt,
                    () -> rate.rule.name(
                            key, request, round.plan.engine.policySet().reveal()));
            top.setLatest(key, new LatestRequest(request.placement().service(), price.scale()));
        }
    }
}
