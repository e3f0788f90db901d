package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.hold.HoldTable;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.quota.SharedUsage;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.Outage;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Split;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageRow;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A claim on one quota name. A quota whose price is in the response's body is charged only what was really used: as the
 * response streams, and in full at its end. What it reserves is held, and not counted.
 */
final class QuotaClaim extends Claim {

    /** The quotas of one name, in all of a plan's policies. It is live if any of them is. */
    static final class QuotaLimit extends Limit {

        private final List<QuotaCheck.Member> members;
        private final long cost;

        /** @param first the most specific live member, or else the most specific one */
        QuotaLimit(
                AppliedPolicy policy,
                ActiveQuota first,
                List<QuotaCheck.Member> members,
                long cost,
                List<AppliedPolicy> deciding,
                Plan plan) {
            super(policy, first.id(), first.options(), deciding, plan);
            this.members = members;
            this.cost = cost;
        }

        @Override
        Claim claim(Round round) {
            return new QuotaClaim(this, round);
        }

        @Override
        boolean appliesWithoutConsumer() {
            return true;
        }

        @Override
        long lockRank() {
            return HOLDS_RANK;
        }

        @Override
        Milestone endsAt() {
            return price == null ? Milestone.RESPONSE : Milestone.BODY;
        }

        @Override
        Role roleBeforeBody() {
            return Role.TEST;
        }
    }

    final QuotaCheck check;
    private final @Nullable Reservation reservation;
    private SharedUsage.@Nullable Question question;

    /** Null unless the claim is on its address's overflow budget, because there is no room for its key. */
    private @Nullable Period overflowPeriod;

    private final Split split;
    private @Nullable QuotaKey billedKey;

    /** What its stream has been charged so far. */
    private long provisional;

    private QuotaClaim(QuotaLimit limit, Round round) {
        super(limit, round);
        check = new QuotaCheck(limit.members, limit.cost, round.request);
        split = check.splitFor(round.request);
        reservation = limit.price == null
                ? null
                : new Reservation(
                        this, "quota:" + check.quota().id().name(), limit.price, check.cost(), QuotaOptions.MAX_LIMIT);
        if (reservation != null) {
            check.expect(reservation.demand);
        }
    }

    @Override
    Object lock() {
        return round.state().holds;
    }

    private Operation.OnUsage.@Nullable Answer answer() {
        return question == null ? null : question.answer();
    }

    @Override
    void test(long nanos) {
        boolean enforced = check.terms().ceiling() != QuotaTerms.UNENFORCED;
        Outage outage = limit.shared && answer() == null ? round.outage() : null;
        boolean denied = enforced && outage != null && outage.denies();
        check.onAnswer(denied ? null : usage(outage), reservation == null ? 0 : reservation.heldByOthers());
        if (reservation != null
                && check.isKnown()
                && !check.period().isEndless()
                && check.limit() > 0
                && reservation.neverFits(check.limit())
                && (enforced || limit.dryRun)) {
            refusal = Reason.NEVER_FITS;
        } else if (denied) {
            refusal = Reason.STORE_UNREACHABLE;
        } else {
            refusal = check.refuses() ? Reason.OVER_QUOTA : null;
        }
    }

    private @Nullable Usage usage(@Nullable Outage outage) {
        if (overflowPeriod == null) {
            Usage own = usageOfKey(outage);
            if (own == null || own.result() != Usage.Result.NO_ROOM) {
                return own;
            }
            overflowPeriod = own.period();
            check.countUnder(QuotaKey.OVERFLOW);
        }
        Usage found = check.quota().overflow().test(check.terms(), overflowPeriod, round.request.address());
        return outage != null && outage.allows() ? found.with(Usage.Result.FITS) : found;
    }

    private @Nullable Usage usageOfKey(@Nullable Outage outage) {
        EngineState state = round.state();
        if (!limit.shared) {
            return round.isForecast()
                    ? state.localUsage.read(check.terms()).join()
                    : state.localUsage.test(check.terms());
        }
        Operation.OnUsage.Answer answer = answer();
        if (answer != null) {
            return answer.usage();
        }
        return outage == null
                ? state.sharedUsage().peek(check.terms())
                : state.sharedUsage().testAlone(check.terms(), outage);
    }

    @Override
    boolean mayRefuseInStore() {
        EngineState state = round.state();
        return limit.shared
                && !check.isKnown()
                && check.refusesAt(state.sharedUsage()
                        .testAlone(check.terms(), state.store().fallback()));
    }

    @Override
    void ask(List<Operation> operations, boolean take) {
        question = round.state()
                .sharedUsage()
                .ask(
                        round.isForecast() ? Operation.OnUsage.Mode.READ : Operation.OnUsage.Mode.SPEND,
                        check.terms(),
                        take ? check.terms().amount() : 0);
        operations.add(question);
        if (reservation != null) {
            operations.add(reservation.hold.ask(HoldTable.UNLIMITED, take, Operation.LIVE));
        }
    }

    @Override
    boolean canTake() {
        Operation.OnUsage.Answer answer = answer();
        return answer == null
                || (Objects.requireNonNull(question).amount() == check.terms().amount()
                        && (reservation == null || reservation.hold.canTake()));
    }

    @Override
    void take(long nanos) {
        Operation.OnUsage.Answer answer = answer();
        long taken = answer == null ? 0 : answer.taken();
        check.onSpent(taken);
        add(check.terms().amount() - taken);
        if (reservation != null) {
            reservation.hold.take();
        }
        if (limit.charge != null) {
            round.state().openCharges.change(check.period(), 1);
        }
    }

    private void add(long amount) {
        if (amount != 0) {
            check.quota().store().add(check.terms(), check.period(), amount);
            check.onSpent(amount);
            if (overflowPeriod != null) {
                check.quota().overflow().add(check.terms().quota(), overflowPeriod, round.request.address(), amount);
            }
        }
    }

    @Override
    void endRound() {
        Operation.OnUsage.Answer answer = answer();
        if (answer != null && !isTaken()) {
            check.quota().store().add(check.terms(), answer.usage().period(), -answer.taken());
        }
        if (reservation != null) {
            reservation.hold.endRound(isTaken());
        }
    }

    @Override
    void end(boolean paid, Receipt receipt) {
        try {
            OptionalLong deferred =
                    paid && reservation != null ? reservation.defer(receipt, this::deferredAs) : OptionalLong.empty();
            long cost = deferred.orElseGet(() -> paid ? Math.min(Usage.MOST, costOf(receipt)) : 0);
            add(cost - provisional - check.terms().amount());
            bill(cost - provisional, deferred.isPresent() ? 0 : cost, -provisional);
            if (paid && deferred.isEmpty()) {
                check.countSpent();
            }
        } finally {
            if (limit.charge != null) {
                round.state().openCharges.change(check.period(), -1);
            }
            if (reservation != null) {
                // After the charge, so that no other request finds an amount neither held nor spent.
                reservation.hold.giveBack();
            }
        }
    }

    /** So that a crash loses only the last moments of a stream. */
    @Override
    void chargeSoFar(BodyReceipt receipt) {
        long more = reservation == null ? 0 : Math.min(Usage.MOST, reservation.costSoFar(receipt)) - provisional;
        if (reservation != null && more > 0) {
            add(more);
            bill(more, 0, more);
            provisional += more;
            reservation.hold.lowerBy(more);
        }
    }

    private DeferredCharge deferredAs(String model, long reserved) {
        return new DeferredCharge.OnQuota(
                model,
                UsageRow.of(check.terms(), check.period(), reserved, Credit.NONE),
                billedKey(),
                check.terms().time());
    }

    /** The key with its split, if it has one. */
    private QuotaKey billedKey() {
        if (billedKey == null) {
            QuotaKey key = check.terms().key();
            billedKey = split.equals(Split.NONE)
                    ? key
                    : round.state()
                            .splitBounds
                            .admit(split, check.terms(), check.period())
                            .under(key);
        }
        return billedKey;
    }

    private void bill(long added, long settled, long provisionalChange) {
        if (added != 0 || settled != 0 || provisionalChange != 0) {
            round.state()
                    .bill(
                            check.quota(),
                            check.terms(),
                            billedKey(),
                            check.period(),
                            new EngineState.Billed(added, settled, provisionalChange));
        }
    }

    private long costOf(Receipt receipt) {
        if (reservation != null) {
            return reservation.settle(receipt);
        }
        return limit.charge == null ? check.cost() : receipt.amountUnder(limit.charge, check.cost());
    }

    @Override
    boolean refusesUnder(AppliedPolicy policy) {
        if (refusal != null && refusal != Reason.OVER_QUOTA) {
            return check.policy().equals(policy.name());
        }
        return (refusal != null || policy.dryRun()) && check.isOverLimitOf(policy.name());
    }

    @Override
    long retryNanos() {
        return refusal == Reason.OVER_QUOTA ? TimeUnit.SECONDS.toNanos(check.retrySeconds()) : SHORTEST_RETRY_NANOS;
    }

    @Override
    boolean refusesForGood() {
        return refusal == Reason.OVER_QUOTA && check.refusesForGood();
    }

    @Override
    long size() {
        return refusal == Reason.STORE_UNREACHABLE ? 0 : check.limit();
    }

    @Override
    void count() {
        if (refusal == Reason.OVER_QUOTA) {
            check.countRefusal();
        }
        if (overflowPeriod != null) {
            check.quota().statistics().untracked.increment();
        }
    }
}
