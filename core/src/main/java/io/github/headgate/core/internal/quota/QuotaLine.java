package io.github.headgate.core.internal.quota;

import io.github.headgate.core.internal.charge.Demand;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaClaim;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.policy.Caller;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One request's business with one quota name. It pays once, and must fit each limit of that name. */
public final class QuotaLine {
    /** The quota as one policy states it. */
    public record Member(String policy, ActiveQuota quota, boolean dryRun) {}

    /** Most specific first. */
    private final List<Member> members;

    private final ConsumerSettings consumer;

    /** The live member with the smallest limit, or with no live one the dry one with the smallest. */
    private final Member tightest;

    /** The highest cost of a live member, or with no live one of a dry one. */
    private final long cost;

    QuotaClaim claim;

    /** Null unless the price is in the response's body. */
    private @Nullable Demand demand;

    /** Null until a store has answered. */
    @Nullable
    Usage usage;

    /** What the request has spent so far. */
    volatile long spent;

    public QuotaLine(List<Member> members, Caller caller) {
        this.members = members;
        ActiveQuota first = members.get(0).quota();
        consumer = ConsumerSettings.of(caller, first.options.selectors());
        boolean anyLive = false;
        for (Member member : members) {
            anyLive |= !member.dryRun();
        }
        Member smallest = null;
        long ceiling = QuotaClaim.UNENFORCED;
        long highestCost = 0;
        for (Member member : members) {
            if (member.dryRun() != anyLive) {
                smallest = smallest == null || limitOf(member) < limitOf(smallest) ? member : smallest;
                ceiling = anyLive && !member.quota().options.overage() ? Math.min(ceiling, limitOf(member)) : ceiling;
                highestCost = Math.max(highestCost, member.quota().options.cost());
            }
        }
        tightest = Objects.requireNonNull(smallest);
        cost = highestCost;
        claim = new QuotaClaim(
                first.id,
                QuotaKey.of(first.options.selectors(), caller, first.reveal),
                tightest.quota().calendarFor(consumer),
                limitOf(tightest),
                ceiling,
                cost,
                first.options.charge() == null ? cost : 0,
                anyLive ? tightest.quota().thresholds : List.of(),
                first.now());
    }

    private long limitOf(Member member) {
        return member.quota().limitFor(consumer);
    }

    /** The count that the request must not exceed; {@link QuotaClaim#UNENFORCED} if it is only counted. */
    public long ceiling() {
        return claim.ceiling();
    }

    /**
     * The store announces the limit as reached when a claim does not fit. One large request must not set that off, so the store is
     * asked for a hundredth of the limit at most, and {@link #onAnswer} tests for the rest.
     */
    public void expect(Demand asked) {
        demand = asked;
        long need = Math.max(1, Math.min(asked.input(), claim.limit() / 100));
        claim = new QuotaClaim(
                claim.quota(),
                claim.key(),
                claim.calendar(),
                claim.limit(),
                claim.ceiling(),
                need,
                0,
                claim.thresholds(),
                claim.time());
    }

    void onAnswer(@Nullable Usage found) {
        usage = found == null || !found.fits() || demand == null
                ? found
                : new Usage(found.period(), found.used(), test(demand, found.used(), claim.ceiling()));
    }

    /** Waiting does not refill a quota, so a request that has it to itself needs room only for its prompt. */
    private static Usage.Result test(Demand asked, long used, long limit) {
        if (used + asked.input() > limit) {
            return Usage.Result.OVER_LIMIT;
        }
        return asked.open() > 0 && used + asked.open() + asked.need() > limit
                ? Usage.Result.RESERVED
                : Usage.Result.FITS;
    }

    public ActiveQuota quota() {
        return tightest.quota();
    }

    public long cost() {
        return cost;
    }

    public QuotaOptions options() {
        return quota().options;
    }

    public boolean isLive() {
        return !tightest.dryRun();
    }

    /** The policy whose limit is the smallest. */
    public String policy() {
        return tightest.policy();
    }

    public String key() {
        return claim.key().shown();
    }

    public long limit() {
        return claim.limit();
    }

    public long used() {
        return Math.min(Usage.MOST, answer().used() + spent);
    }

    public long remaining() {
        return Math.max(0, limit() - used());
    }

    public Period period() {
        return answer().period();
    }

    Usage answer() {
        return Objects.requireNonNull(usage);
    }

    boolean refuses() {
        return usage != null && !usage.fits();
    }

    /** Whether the request does not fit under this policy's limit, be it live or a dry run. */
    boolean isOverLimitOf(String policy) {
        for (Member member : members) {
            if (usage != null
                    && member.policy().equals(policy)
                    && !member.quota().options.overage()) {
                long need = member.dryRun() ? member.quota().options.cost() : cost;
                boolean refusesHere = !member.dryRun() && refuses() && limitOf(member) == claim.ceiling();
                boolean over = demand == null
                        ? usage.used() + need > limitOf(member)
                        : test(demand, usage.used(), limitOf(member)) != Usage.Result.FITS;
                if (refusesHere || over) {
                    return true;
                }
            }
        }
        return false;
    }
}
