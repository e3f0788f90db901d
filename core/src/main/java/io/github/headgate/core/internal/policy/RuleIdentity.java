package io.github.headgate.core.internal.policy;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What makes a rule the same rule after a reload, and on another instance.
 *
 * @param duplicate how many earlier rules of the policy have the same selectors and charge
 */
public record RuleIdentity(
        String policy, List<Selector> selectors, @Nullable Charge charge, int duplicate) {

    /** Switching {@code ignore-case} on or off leaves a rule the same rule, so it forgives nothing. */
    public static RuleIdentity after(
            List<RuleIdentity> earlier, String policy, List<Selector> selectors, @Nullable Charge charge) {
        List<Selector> plain = selectors.stream().map(Selector::plain).toList();
        long duplicates = earlier.stream()
                .filter(other -> other.selectors.equals(plain) && Objects.equals(other.charge, charge))
                .count();
        return new RuleIdentity(policy, plain, charge, (int) duplicates);
    }
}
