package io.github.headgate.core.internal.remote;

import io.github.headgate.core.policy.RateRule;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** A shared store that can be told what a key spent without it. The amounts differ by window, which no claim can say. */
public interface OutageReports {

    /** Adds to each window with no test, ahead of any later call for the key. */
    CompletionStage<?> report(String key, RateRule rule, List<Double> spent);
}
