package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.hold.HoldTable;
import io.github.headgate.core.internal.rate.SharedRule;
import io.github.headgate.core.internal.rate.SharedSpend;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.Outage;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.Pricing;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A claim on a rate limit in the shared store. It is first tested by the rule's mirror, which never shows more spent
 * than the store did, so that a throttled key costs no round trip.
 */
final class SharedRateClaim extends RateClaim {

    private final SharedRule shared;
    private @Nullable String storedAs;
    private @Nullable SharedSpend spend;

    /** What the store said is spent in each window. It takes the place of the mirror. */
    private @Nullable List<Double> spentInStore;

    /** Null unless the request is decided, or charged, without the store. */
    private @Nullable Outage outage;

    /** Set while this request is the one that asks for the key's last request. */
    private @Nullable CompletableFuture<Boolean> askingAlone;

    SharedRateClaim(RateLimit rate, SharedRule shared, Round round) {
        super(rate, round);
        this.shared = shared;
    }

    private String storedAs() {
        if (storedAs == null) {
            storedAs = round.storedKey(rate.rule.name(), rate.selectors);
        }
        return storedAs;
    }

    @Override
    boolean hasRoom() {
        return super.hasRoom() && shared.ledger.share().hasRoomFor(key);
    }

    @Override
    boolean isCountedHere() {
        Outage found = round.outage();
        return found != null && !found.allows() && !found.denies() && (spend == null || spend.spentBefore() == null);
    }

    @Override
    void test(long nanos) {
        spentInStore = spend == null ? null : spend.spentBefore();
        setOutage(spentInStore == null ? round.outage() : null);
        super.test(nanos);
        // Other instances give estimates and turns back, so for these the mirror may show too much.
        unsure = spentInStore == null && outage == null && (reservation != null || rate.maxWaitNanos > 0);
        if (refusal == Reason.NEVER_FITS) {
            unsure = false;
        } else if (isUncounted()) {
            clear();
            refusal = Objects.requireNonNull(outage).denies() && !rate.dryRun ? Reason.STORE_UNREACHABLE : null;
        } else if (refusal == null && spend != null && spend.isRefused()) {
            // The two round differently, and the store has the last word.
            describe(0, segment.clamp(Gcra.toTicks(nanos)));
            refusal = Reason.OVER_RATE;
            waits = false;
            wait = Math.max(wait, 1);
        } else if (refusal == null && !waits) {
            describe(0, segment.clamp(Gcra.toTicks(nanos)));
        }
    }

    private void setOutage(@Nullable Outage found) {
        outage = found;
        if (found != null || price.sharedBy() > 1) {
            price = price.dividedAmong(found == null ? 1 : found.instances());
        }
    }

    private boolean isUncounted() {
        return outage != null && (outage.allows() || outage.denies());
    }

    @Override
    long debtIn(int index, long now) {
        if (spentInStore != null) {
            // A reload may have added a window while the store was answering.
            return index < spentInStore.size() ? segment.windows()[index].debtOf(spentInStore.get(index)) : 0;
        }
        long mirrored = super.debtIn(index, now);
        return outage == null || overflows ? mirrored : Math.max(mirrored, debtInShare(index));
    }

    /** The mirror's lock, which is held, keeps the key's other requests from spending in the share too. */
    private long debtInShare(int index) {
        return shared.ledger
                .share()
                .locked(
                        key,
                        (share, now) -> index < share.windows().length
                                ? share.debt(share.find(key, price.pricing(), now), index, price.pricing(), now)
                                : 0L);
    }

    /**
     * When a throttled key's wait ends, one request asks the store. The others get its future, which tells whether the
     * store answered, and after which the mirror usually refuses them. Null if this one is to ask.
     */
    @Nullable
    CompletableFuture<Boolean> otherAskingForLastRequest() {
        if (unsure || rate.dryRun || amount() == 0 || window == null || remaining() != 1) {
            return null;
        }
        CompletableFuture<Boolean> own = new CompletableFuture<>();
        CompletableFuture<Boolean> earlier = shared.askingForLastRequest.putIfAbsent(key, own);
        askingAlone = earlier == null ? own : null;
        return earlier;
    }

    boolean isAskingAlone() {
        return askingAlone != null;
    }

    @Override
    void ask(List<Operation> operations, boolean take) {
        // Now, since a fault once a lease has been asked for would keep the key from ever getting one.
        String name = storedAs();
        shared.reportOutage(key, () -> name);
        int group = round.groupOf(this);
        spend = new SharedSpend(
                shared,
                key,
                () -> name,
                new SharedSpend.Request(
                        group,
                        need() / price.scale(),
                        allowedWait(rate.maxWaitNanos),
                        take ? amount() : 0,
                        price.factor(),
                        price.pricing()));
        if (!spend.isLeased()) {
            operations.add(spend);
        }
        if (reservation != null) {
            operations.add(reservation.hold.ask(HoldTable.UNLIMITED, take, group));
        }
    }

    @Override
    boolean canTake() {
        return spend == null || spentInStore == null || amount() == 0 || spend.isPaid();
    }

    @Override
    void spend(long amount, long now) {
        if (spentInStore != null) {
            describe(amount, now);
        } else if (!isUncounted()) {
            super.spend(amount, now);
            if (outage != null && amount > 0 && !overflows) {
                shared.ledger
                        .share()
                        .locked(
                                key,
                                (share, time) -> share.spend(
                                        key,
                                        share.find(key, price.pricing(), time),
                                        amount,
                                        price.factor(),
                                        price.pricing(),
                                        time));
                shared.ledger.unreported().charge(key, amount, price.plainFactor());
            }
        }
    }

    @Override
    void endRound() {
        try {
            super.endRound();
            if (spend != null) {
                spend.finish(isTaken());
            } else if (refusal == Reason.OVER_RATE && outage == null) {
                shared.touch(key, this::storedAs, price.pricing());
            }
        } finally {
            if (askingAlone != null) {
                shared.askingForLastRequest.remove(key);
                askingAlone.complete(outage == null);
            }
        }
    }

    @Override
    void charge(long amount) {
        spentInStore = null;
        setOutage(round.state().store().outage());
        if (outage != null) {
            super.charge(amount);
            return;
        }
        String name = storedAs();
        // Posted first and under the mirror's lock, so that no operation takes it for known before the store has it.
        rate.rule.table().locked(key, (locked, now) -> {
            shared.adjust(key, name, amount / price.factor(), price.pricing());
            if (hasRoom()) {
                super.charge(amount);
            }
            return locked;
        });
    }

    @Override
    void refund(long amount) {
        if (isUncounted()) {
            return;
        }
        super.refund(amount);
        if (outage == null) {
            shared.adjust(
                    key, storedAs(), -amount / price.factor(), price.pricing().withBoostUnknown());
        } else if (!overflows) {
            shared.ledger.share().refund(key, amount, price.factor(), price.pricing());
            shared.ledger.unreported().refund(key, amount, price.plainFactor(), Pricing.PLAIN);
        }
    }
}
