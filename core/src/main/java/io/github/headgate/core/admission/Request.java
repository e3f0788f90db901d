package io.github.headgate.core.admission;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;

/**
 * A request, as the decision needs to know it.
 *
 * @deprecated Only the deprecated methods of {@link Generation} use it.
 */
@Deprecated
public interface Request extends Caller {

    /** The upstream's name; empty when there is none, and then no concurrency limit applies. */
    String service();

    /** Whether the policy's {@code when} conditions hold and its {@code unless} conditions do not. */
    boolean meetsConditionsOf(Policy policy);
}
