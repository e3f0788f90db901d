package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.rate.ActiveRule;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.NamedKey;
import io.github.headgate.core.internal.usage.QuotaKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what the limits have found out of a ticket's claims. Nothing is worked out until it is asked for. */
public final class Findings {

    private final Ticket ticket;

    Findings(Ticket ticket) {
        this.ticket = ticket;
    }

    static boolean anyRefuses(@Nullable Claim first, AppliedPolicy policy) {
        for (Claim claim = first; claim != null; claim = claim.next) {
            if (claim.refusesUnder(policy)) {
                return true;
            }
        }
        return false;
    }

    /** Whether a dry run refuses in a way that, if it were live, would keep the request from spending in its limits. */
    static boolean stopsSpending(@Nullable Claim first, AppliedPolicy policy) {
        for (Claim claim = first; claim != null; claim = claim.next) {
            if (claim.refusesUnder(policy) && !claim.unsure && !Reason.isWantOfConsumer(claim.refusal)) {
                return true;
            }
        }
        return false;
    }

    private static boolean refuses(Claim claim, AppliedPolicy policy, Reason.Group group) {
        return !policy.dryRun() && claim.refusal != null && claim.refusal.group == group && claim.refusesUnder(policy);
    }

    /** Of a live policy's claims that refuse for a reason of this group, the one with the longest wait. */
    static @Nullable Claim refuserUnder(Ticket ticket, AppliedPolicy policy, Reason.Group group) {
        Claim longest = null;
        for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
            if (refuses(claim, policy, group) && (longest == null || claim.retryNanos() > longest.retryNanos())) {
                longest = claim;
            }
        }
        return longest;
    }

    /** The claim that a refusal names: that of the most specific policy. Null for a ban. */
    static @Nullable Claim named(Ticket ticket, Reason reason) {
        Claim named = null;
        for (int i = 0; named == null && i < ticket.plan.policies.size(); i++) {
            named = refuserUnder(ticket, ticket.plan.policies.get(i), reason.group);
        }
        return named;
    }

    /** The policies that apply on the latest route, most specific first. */
    public List<AppliedPolicy> policies() {
        return ticket.plan.policies;
    }

    /** Only for a refused request. */
    public Rejection rejection() {
        synchronized (ticket) {
            Reason reason = Objects.requireNonNull(ticket.reason());
            Claim named = named(ticket, reason);
            if (named == null) {
                List<String> ban = List.of(Ticket.BAN);
                return new Rejection(
                        reason,
                        ban,
                        ban,
                        0,
                        wholeSeconds(Objects.requireNonNull(ticket.ban).toNanos()),
                        "");
            }
            Set<String> policies = new LinkedHashSet<>();
            Set<String> limits = new LinkedHashSet<>();
            long retryNanos = 0;
            for (AppliedPolicy policy : ticket.plan.policies) {
                for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
                    if (refuses(claim, policy, reason.group)) {
                        policies.add(policy.name());
                        limits.add(
                                claim instanceof RateClaim rate
                                                && rate.window != null
                                                && rate.refusal == Reason.OVER_RATE
                                        ? rate.window.named().name()
                                        : policy.name());
                        retryNanos = Math.max(retryNanos, claim.retryNanos());
                    }
                }
            }
            String detail = named instanceof FixedClaim fixed ? fixed.detail : "";
            return new Rejection(
                    reason, List.copyOf(policies), List.copyOf(limits), named.size(), wholeSeconds(retryNanos), detail);
        }
    }

    /** Only for a refused request. It is that of the policy that {@link #rejection} names. */
    public RefusedKey refusedKey() {
        synchronized (ticket) {
            Claim named = named(ticket, Objects.requireNonNull(ticket.reason()));
            if (named == null) {
                return new RefusedKey("", "", null);
            }
            RequestView request = named.round.request;
            Set<Selector> reveal = ticket.plan.engine.policySet().reveal();
            if (named instanceof RateClaim claim) {
                ActiveRule rule = claim.rate.rule;
                NamedKey key = rule.name(claim.key, request, reveal);
                return new RefusedKey(
                        (claim.window == null ? rule.windows().get(0) : claim.window.named()).name(), key.shown(), key);
            } else if (named instanceof QuotaClaim claim) {
                return new RefusedKey(
                        claim.check.quota().options().name(),
                        QuotaKey.of(named.limit.selectors, request, reveal).shown(),
                        null);
            }
            return new RefusedKey(
                    "",
                    named.limit.selectors.isEmpty() ? "" : KeyHasher.name(named.limit.selectors, request, reveal),
                    null);
        }
    }

    private static Duration wholeSeconds(long nanos) {
        return Duration.ofSeconds(Math.max(1, Duration.ofNanos(nanos - 1).toSeconds() + 1));
    }

    /** The dry runs that would have refused, those of the latest route first, and most specific first. */
    public List<String> wouldReject() {
        if (!ticket.plan.hasDryRuns && ticket.plan.earlier == null) {
            return List.of();
        }
        synchronized (ticket) {
            return ticket.plan
                    .all()
                    .flatMap(plan -> plan.policies.stream())
                    .filter(policy -> policy.dryRun() && anyRefuses(ticket.claims, policy))
                    .map(AppliedPolicy::name)
                    .distinct()
                    .toList();
        }
    }

    /** Whether a live limit refuses the request by a key that has its address in it. */
    public boolean isRefusedByAddress() {
        synchronized (ticket) {
            for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
                RequestView request = claim.round.request;
                if (claim.refusal != null
                        && claim.refusal.group == Reason.Group.CLIENT_LIMIT
                        && !claim.limit.dryRun
                        && claim.limit.selectors.stream().anyMatch(selector -> request.valueOf(selector) == null)) {
                    return true;
                }
            }
            return false;
        }
    }

    /** The selectors of the rate limit or quota by which the policy refuses, or would. Null if it is by neither. */
    public @Nullable List<Selector> refusingSelectors(AppliedPolicy policy) {
        synchronized (ticket) {
            List<Selector> found = null;
            for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
                if (claim.refusesUnder(policy)
                        && (claim instanceof QuotaClaim || (found == null && claim instanceof RateClaim))) {
                    found = claim.limit.selectors;
                }
            }
            return found;
        }
    }

    /**
     * After a pass, the live window with the least left. After a refusal, the slowest window of the most specific rule
     * that refuses, with the longest wait of all that do. Null if there is no such window.
     */
    public @Nullable RateStanding rate() {
        synchronized (ticket) {
            Reason reason = ticket.reason();
            RateClaim chosen = null;
            long longest = 0;
            for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
                if (!(claim instanceof RateClaim rate) || rate.limit.dryRun || rate.window == null) {
                    continue;
                }
                if (reason == null && rate.isTaken()) {
                    chosen = chosen == null || isTighter(rate, chosen) ? rate : chosen;
                } else if (reason != null
                        && reason.group == Reason.Group.CLIENT_LIMIT
                        && rate.refusal == Reason.OVER_RATE) {
                    chosen = chosen == null || rate.rate.order < chosen.rate.order ? rate : chosen;
                    longest = Math.max(longest, rate.retryNanos());
                }
            }
            if (chosen == null) {
                return null;
            }
            return reason == null
                    ? chosen.standing(ticket.plan.engine.state().ticker.read())
                    : chosen.standingWhenRefused(longest);
        }
    }

    private static boolean isTighter(RateClaim one, RateClaim other) {
        long difference = one.remaining() - other.remaining();
        return difference < 0
                || (difference == 0 && one.round.plan.equals(other.round.plan) && one.rate.order < other.rate.order);
    }

    /** The live rules that the request has met, each with the client's multiple of it, most specific first. */
    public Map<ActiveRule, Double> rules() {
        synchronized (ticket) {
            Map<ActiveRule, Double> rules = new LinkedHashMap<>();
            List<Plan> plans = new ArrayList<>(ticket.plan.all().toList());
            Collections.reverse(plans);
            Set<Object> seen = new HashSet<>();
            for (Plan plan : plans) {
                Stream.of(plan.limits)
                        .flatMap(limit ->
                                limit instanceof RateLimit rate && !rate.dryRun ? Stream.of(rate) : Stream.empty())
                        .sorted(Comparator.comparingInt(rate -> rate.order))
                        .filter(rate -> seen.add(rate.id))
                        .forEach(rate -> rules.put(rate.rule, Boost.scaleFor(ticket.request(), rate.selectors)));
            }
            return rules;
        }
    }

    /** The live quota that refuses for longest, or else the one with the least left; null if none is known. */
    public @Nullable QuotaCheck quota() {
        synchronized (ticket) {
            QuotaCheck tightest = null;
            for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
                if (claim instanceof QuotaClaim quota
                        && !quota.limit.dryRun
                        && quota.check.isKnown()
                        && (tightest == null || isTighter(quota.check, tightest))) {
                    tightest = quota.check;
                }
            }
            return tightest;
        }
    }

    private static boolean isTighter(QuotaCheck one, QuotaCheck other) {
        if (one.refuses() || other.refuses()) {
            return one.retrySeconds() > other.retrySeconds();
        }
        // Money and a count can be compared only by their shares.
        return one.quota().options().unit() == other.quota().options().unit()
                ? one.remaining() < other.remaining()
                : (double) one.remaining() * (double) other.limit() < (double) other.remaining() * (double) one.limit();
    }

    /** Whether the request is refused, and no wait would help. */
    public boolean isFinal() {
        synchronized (ticket) {
            boolean forGood = Objects.requireNonNull(ticket.reason()).isFinal();
            for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
                forGood |= !claim.limit.dryRun && claim.refusesForGood();
            }
            return forGood;
        }
    }
}
