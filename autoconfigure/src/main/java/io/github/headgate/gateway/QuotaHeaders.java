package io.github.headgate.gateway;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.admission.Selection;
import io.github.headgate.core.rate.Quota;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.springframework.http.HttpHeaders;

/** Writes what a client has left, in the styles of {@code response.headers}. */
final class QuotaHeaders {

    private static final String LIMIT = "X-RateLimit-Limit";
    private static final String REMAINING = "X-RateLimit-Remaining";
    private static final String RESET = "X-RateLimit-Reset";
    private static final String IETF_POLICY = "RateLimit-Policy";
    private static final String IETF_LIMIT = "RateLimit";
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final boolean classic;
    private final boolean ietf;
    private final Map<String, String> ietfItemsByPolicy = new HashMap<>();
    private final String exposed;

    QuotaHeaders(Set<HeadgateProperties.HeaderStyle> styles, Generation generation) {
        classic = styles.contains(HeadgateProperties.HeaderStyle.X_RATELIMIT);
        ietf = styles.contains(HeadgateProperties.HeaderStyle.IETF);
        List<String> names = new ArrayList<>(List.of(HttpHeaders.RETRY_AFTER));
        if (classic) {
            names.addAll(List.of(LIMIT, REMAINING, RESET));
        }
        if (ietf) {
            names.addAll(List.of(IETF_LIMIT, IETF_POLICY));
            for (PolicyHandle policy : generation.policies()) {
                ietfItemsByPolicy.put(
                        policy.policy().name(),
                        policy.budgets().quotas().stream()
                                .map(QuotaHeaders::ietfItem)
                                .collect(Collectors.joining(", ")));
            }
        }
        exposed = String.join(", ", names);
    }

    /** The field knows only whole seconds, so a shorter window is stated as what it allows in one. */
    private static String ietfItem(Quota quota) {
        long nanos = quota.window().per().toNanos();
        long seconds = wholeSeconds(nanos);
        long requests = (long) (quota.window().requests() * ((double) (seconds * SECOND) / nanos));
        return "\"" + quota.name() + "\";q=" + requests + ";w=" + seconds;
    }

    static long wholeSeconds(long nanos) {
        return (nanos + SECOND - 1) / SECOND;
    }

    /** @param resetNanos the time from {@code now} until the bucket is full or, in a refusal, until a request passes */
    void write(HttpHeaders headers, Selection selection, Quota quota, long remaining, long resetNanos, Instant now) {
        if (classic) {
            headers.set(LIMIT, Long.toString(quota.window().burst()));
            headers.set(REMAINING, Long.toString(remaining));
            headers.set(RESET, Long.toString(now.getEpochSecond() + wholeSeconds(now.getNano() + resetNanos)));
        }
        if (ietf) {
            // These fields are lists, so an upstream's own items stay. Drafts up to 11 say r and t, later ones a and w.
            long seconds = wholeSeconds(resetNanos);
            headers.add(
                    IETF_LIMIT,
                    "\"" + quota.name() + "\";r=" + remaining + ";t=" + seconds + ";a=" + remaining + ";w=" + seconds);
            headers.add(IETF_POLICY, ietfPolicies(selection));
        }
    }

    private String ietfPolicies(Selection selection) {
        List<String> items = new ArrayList<>();
        for (int i = 0; i < selection.size(); i++) {
            if (!selection.runsDry(i) && !selection.policy(i).rateLimits().isEmpty()) {
                items.add(ietfItemsByPolicy.get(selection.policy(i).name()));
            }
        }
        return String.join(", ", items);
    }

    /** Lets a script that may read the response read these headers too. */
    void expose(HttpHeaders headers) {
        if (headers.getFirst(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN) != null) {
            List<String> names = new ArrayList<>(headers.getValuesAsList(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS));
            names.add(exposed);
            headers.set(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, String.join(", ", names));
        }
    }
}
