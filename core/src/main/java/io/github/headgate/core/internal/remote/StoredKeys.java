package io.github.headgate.core.internal.remote;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Sha256;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;

/** The names under which the shared store knows budgets and keys. Changing them needs a new format version. */
public final class StoredKeys {

    private static final int ID_DIGITS = 12;

    private StoredKeys() {}

    public static String nameOf(RuleIdentity identity) {
        Charge charge = identity.charge();
        String charged = charge == null
                ? ""
                : new TreeSet<>(charge.statuses()) + Objects.requireNonNullElse(charge.costHeader(), "");
        String spelling = identity.selectors() + ";" + charged + ";" + identity.duplicate();
        return identity.policy() + ":" + Sha256.hex(spelling).substring(0, ID_DIGITS);
    }

    /** The digest is a hash tag, so on a cluster the rules that select the same values share a slot. */
    public static String keyOf(String name, List<Selector> selectors, Caller caller) {
        StringBuilder values = new StringBuilder(selectors.isEmpty() ? name : "");
        for (Selector selector : selectors) {
            String value = caller.valueOf(selector);
            String text = value == null ? caller.address() : value;
            values.append(value == null ? 'a' : 'v')
                    .append(text.length())
                    .append(':')
                    .append(text);
        }
        return name + ":{" + Sha256.hex(values.toString()) + "}";
    }
}
