package io.github.headgate.core.internal.rate;

import java.util.List;

/** One policy's rate limits, as they apply to one request. */
public interface PolicyRules {

    List<CompiledRule> rules();

    /** The share of its quota that the policy gives at present; above zero. */
    double factor();

    boolean isDryRun();

    /** The upstream whose factor that is; empty if there is none. */
    default String service() {
        return "";
    }
}
