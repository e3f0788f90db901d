package io.github.headgate.core.internal.remote;

import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What makes a rule the same rule after a reload, and on another instance.
 *
 * @param duplicate how many earlier rules of the policy have the same selectors and charge
 */
public record RuleIdentity(
        String policy, List<Selector> selectors, @Nullable Charge charge, int duplicate) {}
