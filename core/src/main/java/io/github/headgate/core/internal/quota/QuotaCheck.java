package io.github.headgate.core.internal.quota;

import io.github.headgate.core.internal.charge.Estimate;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.ReportBy;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Split;
import io.github.headgate.core.internal.usage.Usage;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One request's check against one quota name. It pays once, and must fit each limit of that name. */
public final class QuotaCheck {

    /** Nobody knows when the shared store is back, but it may be long before the period ends. */
    private static final long OUTAGE_RETRY_SECONDS = 5;

    /** The quota as one policy states it. */
    public record Member(String policy, ActiveQuota quota, boolean dryRun) {

        /** Those of each name together, in their order. */
        public static Collection<List<Member>> byName(Stream<Member> members) {
            return members.collect(
                            Collectors.groupingBy(member -> member.quota.id, LinkedHashMap::new, Collectors.toList()))
                    .values();
        }
    }

    private final List<Member> members;
    private final ConsumerSettings consumer;

    /** The live member with the smallest limit, or with no live one the dry one with the smallest. */
    private final Member tightest;

    private final long cost;

    private QuotaTerms terms;

    /** Null unless the price is in the response's body. */
    private Estimate.@Nullable Demand demand;

    /** What the key's other requests have reserved. */
    private long reserved;

    /** Null while nothing is known of the count. */
    private @Nullable Usage usage;

    private long spent;

    /** @param members all of one name, most specific first */
    public QuotaCheck(List<Member> members, long cost, Caller caller) {
        this.members = members;
        this.cost = cost;
        ActiveQuota first = members.get(0).quota();
        consumer = ConsumerSettings.of(caller, first.options.selectors());
        boolean anyLive = false;
        for (Member member : members) {
            anyLive |= !member.dryRun();
        }
        Member smallest = null;
        long ceiling = QuotaTerms.UNENFORCED;

        for (Member member : members) {
            if (member.dryRun() != anyLive) {
                smallest = smallest == null || limitOf(member) < limitOf(smallest) ? member : smallest;
                ceiling = anyLive && !member.quota().options.overage() ? Math.min(ceiling, limitOf(member)) : ceiling;
            }
        }
        tightest = Objects.requireNonNull(smallest);
        boolean charged = first.options.charge() != null;
        terms = new QuotaTerms(
                first.id,
                QuotaKey.of(first.options.selectors(), caller, first.reveal),
                tightest.quota().calendarFor(consumer),
                limitOf(tightest),
                cost == 0 && !charged ? QuotaTerms.UNENFORCED : ceiling,
                Math.max(1, cost),
                charged ? 0 : cost,
                anyLive ? tightest.quota().thresholds : List.of(),
                first.now());
    }

    private long limitOf(Member member) {
        return member.quota().limitFor(consumer);
    }

    /**
     * A store announces the limit as reached when a request does not fit. One large request must not set that off, so
     * the store is asked for a hundredth of the limit at most, and {@link #onAnswer} tests for the rest.
     */
    public void expect(Estimate.Demand asked) {
        demand = asked;
        long need = Math.max(1, Math.min(asked.input(), terms.limit() / 100));
        terms = new QuotaTerms(
                terms.quota(),
                terms.key(),
                terms.calendar(),
                terms.limit(),
                terms.ceiling(),
                need,
                0,
                terms.thresholds(),
                terms.time());
    }

    /** For a row that is not the caller's own, such as the overflow row. Its count sets off no event. */
    public void countUnder(QuotaKey key) {
        terms = new QuotaTerms(
                terms.quota(),
                key,
                terms.calendar(),
                terms.limit(),
                terms.ceiling(),
                terms.need(),
                terms.amount(),
                List.of(),
                terms.time());
    }

    /** Notes how the count stands, and what the key's other requests have reserved and not yet settled. */
    public void onAnswer(@Nullable Usage found, long reservedByOthers) {
        reserved = reservedByOthers;
        usage = found == null || !found.fits() || demand == null
                ? found
                : found.with(test(demand, found, terms.ceiling()));
    }

    /**
     * Waiting does not refill a quota, so a request that has it to itself needs room only for its prompt. What it asks
     * is an estimate, so a whole limit is always enough.
     */
    private Usage.Result test(Estimate.Demand asked, Usage found, long limit) {
        long whole = limit == QuotaTerms.UNENFORCED ? limit : found.credit().plus(limit);
        if (found.used() + Math.max(1, Math.min(whole, asked.input())) > whole) {
            return Usage.Result.OVER_LIMIT;
        }
        boolean fits = reserved == 0 || found.used() + reserved + Math.min(whole, asked.need()) <= whole;
        return fits ? Usage.Result.FITS : Usage.Result.RESERVED;
    }

    /** Notes an amount that the store has been given, or with a negative one, has given back. */
    public void onSpent(long amount) {
        spent += amount;
    }

    /** For operators, once the request is paid for good. */
    public void countSpent() {
        quota().statistics.spent.add(spent);
    }

    public void countRefusal() {
        quota().statistics.refused.increment();
    }

    public QuotaTerms terms() {
        return terms;
    }

    public ActiveQuota quota() {
        return tightest.quota();
    }

    public long cost() {
        return cost;
    }

    /** The policy whose limit is the smallest. */
    public String policy() {
        return tightest.policy();
    }

    /** With the key's credit in it, once that is known. */
    public long limit() {
        return usage == null ? terms.limit() : usage.credit().plus(terms.limit());
    }

    public boolean isKnown() {
        return usage != null;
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

    private Usage answer() {
        return Objects.requireNonNull(usage);
    }

    public boolean refuses() {
        return usage != null && !usage.fits();
    }

    /** Whether it would be refused if the count stood at this. */
    public boolean refusesAt(Usage found) {
        return demand == null
                ? !terms.fits(found.used(), found.credit())
                : test(demand, found, terms.ceiling()) != Usage.Result.FITS;
    }

    /** Whether the request does not fit under this policy's limit, be it live or a dry run. */
    public boolean isOverLimitOf(String policy) {
        for (Member member : members) {
            if (usage != null
                    && member.policy().equals(policy)
                    && !member.quota().options.overage()) {
                long need = member.dryRun() ? member.quota().options.cost() : cost;
                boolean refusesHere = !member.dryRun() && refuses() && limitOf(member) == terms.ceiling();
                boolean over = demand == null
                        ? need > 0 && usage.used() + need > usage.credit().plus(limitOf(member))
                        : test(demand, usage, limitOf(member)) != Usage.Result.FITS;
                if (refusesHere || over) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether only a credit can lift its refusal. */
    public boolean refusesForGood() {
        return usage != null && usage.result() == Usage.Result.OVER_LIMIT && period().isEndless();
    }

    /** The request's part of the count, by the quota's {@code report-by}. */
    public Split splitFor(Caller caller) {
        ReportBy by = quota().options.reportBy();
        return by.isEmpty()
                ? Split.NONE
                : Split.of(
                        by,
                        caller,
                        quota().reveal,
                        terms.time(),
                        terms.calendar().zone());
    }

    /** Of a refusal. */
    public long retrySeconds() {
        long untilEnd = Math.max(1, period().end() - terms.time());
        return switch (answer().result()) {
            case FITS, NO_ROOM -> 0;
            case OVER_LIMIT -> untilEnd;
            case RESERVED -> 1; // Reservations are settled all the time.
            case OVER_SHARE -> Math.min(untilEnd, OUTAGE_RETRY_SECONDS);
        };
    }
}
