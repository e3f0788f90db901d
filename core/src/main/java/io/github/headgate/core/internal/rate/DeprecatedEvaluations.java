package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.Quota;
import java.util.List;
import java.util.Objects;

/** Gives a check's findings in the form that the deprecated public methods return. */
@SuppressWarnings("deprecation")
public final class DeprecatedEvaluations {

    private DeprecatedEvaluations() {}

    public static Evaluation of(RateCheck check) {
        Gcra window = check.window();
        Quota quota = window == null ? null : window.quota();
        List<String> dry = check.overDryLimits();
        return switch (check.result()) {
            case PASSED -> new Evaluation.Admitted(quota, check.remaining(), check.resetNanos(), dry);
            case LIMITED ->
                new Evaluation.Limited(Objects.requireNonNull(quota), check.resetNanos(), check.violated(), dry);
            case NO_PERMIT -> new Evaluation.GateClosed(dry);
            case STORE_UNREACHABLE ->
                new Evaluation.Unavailable(check.violated().get(0), dry);
        };
    }
}
