package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.override.Boost;
import io.github.headgate.core.internal.quota.QuotaLine;
import io.github.headgate.core.internal.rate.RateCheck;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.rate.Quota;
import io.github.headgate.core.signal.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What statuses mean under one configuration, and which headers tell a client where it stands. Immutable. */
public final class ResponseRules {

    /** For callers that turn no ticket into a response. */
    public static final ResponseRules UNUSED = new ResponseRules(429, 503, Set.of(), false, false, List.of());

    static final int UNAUTHORIZED = 401;

    private static final String RETRY_AFTER = "Retry-After";
    private static final String LIMIT = "X-RateLimit-Limit";
    public static final String REMAINING = "X-RateLimit-Remaining";
    private static final String RESET = "X-RateLimit-Reset";
    private static final String IETF_POLICY = "RateLimit-Policy";
    private static final String IETF_LIMIT = "RateLimit";
    private static final String QUOTA_LIMIT = "X-Quota-Limit";
    private static final String QUOTA_REMAINING = "X-Quota-Remaining";
    private static final String QUOTA_RESET = "X-Quota-Reset";
    private static final String SHOULD_RETRY = "x-should-retry";

    /** The SDKs of model APIs ignore a longer {@code Retry-After} and try again at once, unless they are told not to. */
    private static final Duration LONGEST_HEEDED_WAIT = Duration.ofSeconds(60);

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    /** Nobody knows when a permit or a place will be free, so a client is told the shortest wait that the header can say. */
    private static final Duration SHED_RETRY = Duration.ofSeconds(1);

    /** One that {@code appends} is added to the upstream's values of that name, instead of replacing them. */
    public record Header(String name, String value, boolean appends) {

        public boolean describesQuota() {
            return name.startsWith("X-Quota-");
        }
    }

    private final int limitedStatus;
    private final int shedStatus;
    private final Set<Integer> failureStatuses;
    private final boolean classicHeaders;
    private final boolean ietfHeaders;
    private final Map<String, String> ietfItemsByPolicy = new HashMap<>();
    private final String headerNames;

    public ResponseRules(
            int limitedStatus,
            int shedStatus,
            Set<Integer> failureStatuses,
            boolean classicHeaders,
            boolean ietfHeaders,
            Collection<ActivePolicy> policies) {
        this.limitedStatus = limitedStatus;
        this.shedStatus = shedStatus;
        this.failureStatuses = failureStatuses;
        this.classicHeaders = classicHeaders;
        this.ietfHeaders = ietfHeaders;
        List<String> names = new ArrayList<>(List.of(RETRY_AFTER));
        if (classicHeaders) {
            names.addAll(List.of(LIMIT, REMAINING, RESET));
        }
        if (ietfHeaders) {
            names.addAll(List.of(IETF_LIMIT, IETF_POLICY));
            policies.forEach(policy -> ietfItemsByPolicy.put(policy.name, ietfItems(policy, null)));
        }
        this.headerNames = String.join(", ", names);
    }

    private static long wholeSeconds(long nanos) {
        return (nanos + SECOND - 1) / SECOND;
    }

    static Duration retryAfter(Ticket refused) {
        return switch (refused.state()) {
            case LIMITED -> Duration.ofSeconds(wholeSeconds(refused.rateCheck().resetNanos()));
            case BANNED -> Duration.ofSeconds(Math.max(1, wholeSeconds(refused.banNanos)));
            case OVER_QUOTA ->
                Duration.ofSeconds(Objects.requireNonNull(refused.quotas).waitSeconds());
            default -> SHED_RETRY;
        };
    }

    public int statusOf(Ticket.State refusal) {
        return switch (refusal) {
            case LIMITED, OVER_QUOTA, OVER_IN_FLIGHT -> limitedStatus;
            case BAD_BODY -> 400;
            case BANNED -> 403;
            case BODY_TOO_SLOW -> 408;
            case NEVER_FITS, BODY_TOO_LARGE -> 413;
            case NO_CONSUMER -> UNAUTHORIZED;
            case DIRECTORY_UNREACHABLE, NO_ROOM_FOR_BODY -> 503;
            default -> shedStatus;
        };
    }

    Outcome outcomeOf(int upstreamStatus) {
        return failureStatuses.contains(upstreamStatus) ? Outcome.ERROR : Outcome.SUCCESS;
    }

    List<String> violatedIn(Ticket refused) {
        return ietfHeaders && refused.state() == Ticket.State.LIMITED
                ? refused.rateCheck().violatedWindows()
                : refused.violated();
    }

    String headerNames(Ticket ticket) {
        return ticket.tightestQuota() == null || !(classicHeaders || ietfHeaders)
                ? headerNames
                : String.join(", ", headerNames, QUOTA_LIMIT, QUOTA_REMAINING, QUOTA_RESET);
    }

    /** @param charged what the charges after the response found, if there were any */
    List<Header> headersOf(Ticket ticket, @Nullable RateCheck charged, Instant decidedAt, Instant now) {
        List<Header> headers = new ArrayList<>(3);
        if (ticket.state() == Ticket.State.NEVER_FITS) {
            headers.add(new Header(SHOULD_RETRY, "false", false));
        } else if (ticket.isRefused() && !ticket.state().isFinal()) {
            Duration wait = retryAfter(ticket);
            headers.add(new Header(RETRY_AFTER, Long.toString(wait.toSeconds()), false));
            if (wait.compareTo(LONGEST_HEEDED_WAIT) > 0) {
                headers.add(new Header(SHOULD_RETRY, "false", false));
            }
        }
        QuotaLine quota = ticket.tightestQuota();
        if (quota != null && (classicHeaders || ietfHeaders)) {
            headers.add(new Header(QUOTA_LIMIT, Long.toString(quota.limit()), false));
            headers.add(new Header(QUOTA_REMAINING, Long.toString(quota.remaining()), false));
            headers.add(new Header(QUOTA_RESET, Long.toString(quota.period().end()), false));
        }
        if (charged != null && isTighter(charged, ticket.rateCheck())) {
            describeBudget(headers, ticket, charged, now);
        } else if (ticket.state() == Ticket.State.ADMITTED || ticket.state() == Ticket.State.LIMITED) {
            describeBudget(headers, ticket, ticket.rateCheck(), decidedAt);
        }
        return headers;
    }

    private static boolean isTighter(RateCheck charged, RateCheck admitted) {
        Gcra after = charged.window();
        Gcra before = admitted.window();
        return after != null
                && ((before != null && after.quota().equals(before.quota()))
                        || charged.remaining() <= admitted.remaining());
    }

    private void describeBudget(List<Header> headers, Ticket ticket, RateCheck check, Instant checkedAt) {
        Gcra window = check.window();
        if (window != null && classicHeaders) {
            long reset = checkedAt.getEpochSecond() + wholeSeconds(checkedAt.getNano() + check.resetNanos());
            headers.add(new Header(LIMIT, Long.toString(check.limit()), false));
            headers.add(new Header(REMAINING, Long.toString(check.remaining()), false));
            headers.add(new Header(RESET, Long.toString(reset), false));
        }
        if (window != null && ietfHeaders) {
            // Drafts up to 11 name these parameters r and t, and later ones a and w. A reader ignores the other pair.
            long left = check.remaining();
            long seconds = wholeSeconds(check.resetNanos());
            String item =
                    "\"" + window.quota().name() + "\";r=" + left + ";t=" + seconds + ";a=" + left + ";w=" + seconds;
            headers.add(new Header(IETF_LIMIT, item, true));
            headers.add(new Header(IETF_POLICY, ietfPolicies(ticket), true));
        }
    }

    private String ietfPolicies(Ticket ticket) {
        return ticket.policies().stream()
                .filter(applied -> !applied.dryRun && !applied.rules().isEmpty())
                .map(applied -> ticket.request().consumerSettings() == null
                                && ticket.request().boost() == null
                        ? ietfItemsByPolicy.get(applied.policy.name)
                        : ietfItems(applied.policy, ticket.request()))
                .collect(Collectors.joining(", "));
    }

    private static String ietfItems(ActivePolicy policy, @Nullable RequestView request) {
        return policy.rules.stream()
                .flatMap(rule -> {
                    double scale = request == null ? 1 : Boost.scaleFor(request, rule.selectors());
                    return rule.quotas().stream().map(quota -> ietfItem(quota, scale));
                })
                .collect(Collectors.joining(", "));
    }

    /** The field knows only whole seconds, so a shorter window is stated as what it allows in one. */
    private static String ietfItem(Quota quota, double scale) {
        long nanos = quota.window().per().toNanos();
        long seconds = wholeSeconds(nanos);
        long requests = (long) (Gcra.scaled(quota.window().requests(), scale) * ((double) (seconds * SECOND) / nanos));
        return "\"" + quota.name() + "\";q=" + requests + ";w=" + seconds;
    }
}
