package io.github.headgate.internal.response;

import io.github.headgate.core.internal.admission.Findings;
import io.github.headgate.core.internal.admission.RateStanding;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.NamedWindow;
import io.github.headgate.internal.settings.Settings;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import org.springframework.http.HttpHeaders;

/** What statuses mean under one configuration, and which headers tell a client where it stands. Immutable. */
public final class ResponseRules {

    private static final String LIMIT = "X-RateLimit-Limit";
    private static final String REMAINING = "X-RateLimit-Remaining";
    private static final String RESET = "X-RateLimit-Reset";
    private static final String IETF_POLICY = "RateLimit-Policy";
    private static final String IETF_LIMIT = "RateLimit";
    private static final String QUOTA_LIMIT = "X-Quota-Limit";
    private static final String QUOTA_REMAINING = "X-Quota-Remaining";
    private static final String QUOTA_RESET = "X-Quota-Reset";
    private static final String SHOULD_RETRY = "x-should-retry";

    /** The SDKs of model APIs ignore a longer Retry-After and try again at once, unless they are told not to. */
    private static final Duration LONGEST_HEEDED_WAIT = Duration.ofSeconds(60);

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final Settings.Response response;
    private final Set<Integer> failureStatuses;
    private final boolean classicHeaders;
    private final boolean ietfHeaders;
    private final String headerNames;
    private final String headerNamesWithQuota;

    public ResponseRules(Settings settings) {
        response = settings.response();
        failureStatuses = settings.failureStatuses();
        classicHeaders = response.headers().contains(Settings.HeaderStyle.X_RATELIMIT);
        ietfHeaders = response.headers().contains(Settings.HeaderStyle.IETF);
        List<String> names = new ArrayList<>(List.of(HttpHeaders.RETRY_AFTER));
        if (classicHeaders) {
            names.addAll(List.of(LIMIT, REMAINING, RESET));
        }
        if (ietfHeaders) {
            names.addAll(List.of(IETF_LIMIT, IETF_POLICY));
        }
        headerNames = String.join(", ", names);
        headerNamesWithQuota = String.join(", ", headerNames, QUOTA_LIMIT, QUOTA_REMAINING, QUOTA_RESET);
    }

    public int statusOf(Reason reason) {
        return switch (reason) {
            case OVER_RATE, OVER_QUOTA, OVER_IN_FLIGHT -> response.limitedStatus();
            case SHED, STORE_UNREACHABLE -> response.shedStatus();
            case BAD_BODY, NO_PRICE, UNMETERED -> 400;
            case NO_CONSUMER -> 401;
            case BANNED, UNKNOWN_CONSUMER -> 403;
            case BODY_TOO_SLOW -> 408;
            case NEVER_FITS, BODY_TOO_LARGE -> 413;
            case DIRECTORY_UNREACHABLE, NO_ROOM_FOR_BODY, STOPPING -> 503;
        };
    }

    public Outcome outcomeOf(int upstreamStatus) {
        return failureStatuses.contains(upstreamStatus) ? Outcome.ERROR : Outcome.SUCCESS;
    }

    /** The names for {@code violated-policies}, which a client must be able to match with the IETF headers. */
    public List<String> violatedIn(Rejection rejection) {
        return ietfHeaders ? rejection.limits() : rejection.policies();
    }

    public void writeRefusal(Ticket ticket, Rejection rejection, HttpHeaders headers, Clock clock) {
        if (!ticket.findings().isFinal()) {
            headers.set(
                    HttpHeaders.RETRY_AFTER,
                    Long.toString(rejection.retryAfter().toSeconds()));
        }
        if (rejection.reason() == Reason.NEVER_FITS || rejection.retryAfter().compareTo(LONGEST_HEEDED_WAIT) > 0) {
            headers.set(SHOULD_RETRY, "false");
        }
        writeStanding(ticket, false, headers, clock);
    }

    /** {@code headers} has the upstream's already. One that refuses has the last word on what is left. */
    public void writeAdmission(Ticket ticket, int status, HttpHeaders headers, Clock clock) {
        String left = status >= 400 ? headers.getFirst(REMAINING) : null;
        writeStanding(ticket, left != null && (status == 429 || left.strip().equals("0")), headers, clock);
    }

    private void writeStanding(Ticket ticket, boolean keepsFigures, HttpHeaders headers, Clock clock) {
        Findings findings = ticket.findings();
        QuotaCheck quota = classicHeaders || ietfHeaders ? findings.quota() : null;
        if (quota != null) {
            Unit unit = quota.quota().options().unit();
            headers.set(QUOTA_LIMIT, unit.shown(quota.limit()).toString());
            headers.set(QUOTA_REMAINING, unit.shown(quota.remaining()).toString());
            if (!quota.period().isEndless()) {
                headers.set(QUOTA_RESET, Long.toString(quota.period().end()));
            }
        }
        RateStanding rate = findings.rate();
        if (rate != null && classicHeaders && !keepsFigures) {
            Instant now = clock.instant();
            Unit unit = rate.window().window().unit();
            headers.set(LIMIT, unit.shown(rate.limit()).toString());
            headers.set(REMAINING, unit.shown(rate.remaining()).toString());
            headers.set(RESET, Long.toString(now.getEpochSecond() + wholeSeconds(now.getNano() + rate.resetNanos())));
        }
        // The IETF fields have only whole numbers, and no unit for money.
        if (rate != null && ietfHeaders && rate.window().window().unit() == Unit.COUNT) {
            // Drafts up to 11 name these parameters r and t, and later ones a and w. A reader ignores the other pair.
            long left = rate.remaining();
            long seconds = Math.max(0, wholeSeconds(rate.resetNanos()));
            headers.add(
                    IETF_LIMIT,
                    "\"" + rate.window().name() + "\";r=" + left + ";t=" + seconds + ";a=" + left + ";w=" + seconds);
            headers.add(IETF_POLICY, ietfPolicies(findings));
        }
        if (quota != null) {
            expose(headers, headerNamesWithQuota);
        } else if (rate != null || ticket.isRefused()) {
            expose(headers, headerNames);
        }
    }

    /** Lets a script that may read the response read these headers too. */
    public static void expose(HttpHeaders headers, String names) {
        if (headers.getFirst(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN) != null) {
            List<String> exposed = new ArrayList<>(headers.getValuesAsList(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS));
            exposed.add(names);
            headers.set(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, String.join(", ", exposed));
        }
    }

    private static String ietfPolicies(Findings findings) {
        StringJoiner items = new StringJoiner(", ");
        findings.rules()
                .forEach((rule, scale) -> rule.windows().stream()
                        .filter(window -> window.window().unit() == Unit.COUNT)
                        .forEach(window -> items.add(ietfItem(window, scale))));
        return items.toString();
    }

    /** The field knows only whole seconds, so a shorter window is stated as what it allows in one. */
    private static String ietfItem(NamedWindow named, double scale) {
        long nanos = named.window().per().toNanos();
        long seconds = wholeSeconds(nanos);
        long requests = (long) (Gcra.scaled(named.window().requests(), scale) * ((double) (seconds * SECOND) / nanos));
        return "\"" + named.name() + "\";q=" + requests + ";w=" + seconds;
    }

    private static long wholeSeconds(long nanos) {
        return Math.floorDiv(nanos + SECOND - 1, SECOND);
    }
}
