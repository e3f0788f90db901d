package io.github.headgate.actuate;

import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.rate.KeyStanding;
import io.github.headgate.core.signal.Figures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** What an operator may do to a policy. Each act is logged, and shows among the recent changes. */
record OperatorOverrides(ChangeLog changes, String operator, PolicyHandle policy) {

    private static final Log LOG = LogFactory.getLog(OperatorOverrides.class);
    private static final Duration USUAL = Duration.ofMinutes(15);
    private static final Duration LONGEST = Duration.ofHours(24);
    private static final double LARGEST_FACTOR = 1e6;

    /** A name that no key has may be a credential pasted by mistake, so it is not repeated. */
    Map<String, Object> reset(String key) {
        int held = refill(() -> policy.budgets().reset(key) + resetQuotas(quota -> key));
        return done(held == 0 ? "reset a key that was not held" : "reset key " + key, "reset", held);
    }

    Map<String, Object> reset(Caller caller) {
        int held = refill(() ->
                policy.budgets().reset(caller) + resetQuotas(quota -> isShared(quota) ? null : quota.keyOf(caller)));
        List<String> keys = Stream.concat(
                        policy.budgets().of(caller, 1).stream()
                                .filter(key -> !key.selectors().isEmpty())
                                .map(KeyStanding::key),
                        Facades.unwrap(policy).quotas().stream()
                                .filter(quota -> !isShared(quota))
                                .map(quota -> quota.keyOf(caller)))
                .distinct()
                .toList();
        return done("reset key " + String.join(" and ", keys), "reset", held);
    }

    private static boolean isShared(ActiveQuota quota) {
        return quota.options().selectors().isEmpty();
    }

    /** Sets the present period's count to zero, and returns in how many quotas it was above that. */
    private int resetQuotas(Function<ActiveQuota, @Nullable String> keyIn) {
        int held = 0;
        for (ActiveQuota quota : Facades.unwrap(policy).quotas()) {
            String key = keyIn.apply(quota);
            held += key != null && quota.reset(key).join() ? 1 : 0;
        }
        return held;
    }

    private int refill(IntSupplier reset) {
        try {
            return reset.getAsInt();
        } catch (CompletionException unreachable) {
            note("could not reset a key, because Redis did not answer");
            throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE, "Redis did not answer");
        }
    }

    Map<String, Object> pin(@Nullable Double factor, @Nullable String duration) {
        Duration time = time(duration);
        double held = Objects.requireNonNullElse(factor, time.isZero() ? 1.0 : 0.0);
        if (!(held > 0 && held <= LARGEST_FACTOR)) {
            throw BadRequests.request("factor must be above 0 and at most a million, such as 0.5");
        }
        policy.pin(held, time);
        return done(
                time.isZero() ? "unpinned the factor" : "pinned the factor at " + Figures.rounded(held) + lasting(time),
                "seconds",
                PolicyView.seconds(time));
    }

    Map<String, Object> dryRun(@Nullable String duration) {
        Duration time = time(duration);
        policy.suspend(time);
        return done(
                time.isZero() ? "ended the dry run" : "switched to a dry run" + lasting(time),
                "seconds",
                PolicyView.seconds(time));
    }

    private static String lasting(Duration time) {
        return " for " + PolicyView.seconds(time) + " s";
    }

    private static Duration time(@Nullable String text) {
        if (text == null) {
            return USUAL;
        }
        Duration time = text.matches("\\d{1,9}(s|m|h|d)") ? DurationStyle.SIMPLE.parse(text) : null;
        if (time == null || time.compareTo(LONGEST) > 0) {
            throw BadRequests.request(
                    "duration must have a unit and be at most 24h, such as 10m; 0s ends the override");
        }
        return time;
    }

    private Map<String, Object> done(String act, String field, long value) {
        return Map.of("done", note(act), field, value);
    }

    private String note(String act) {
        String sentence = (operator + " " + act).replaceAll("\\p{Cntrl}", "?");
        LOG.warn("Policy '" + policy.policy().name() + "': " + sentence);
        changes.add(policy.policy().name(), sentence, "");
        return sentence;
    }
}
