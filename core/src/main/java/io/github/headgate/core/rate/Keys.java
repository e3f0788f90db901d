package io.github.headgate.core.rate;

import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import java.util.List;

/**
 * Hashes a caller's values into a key.
 *
 * @deprecated Headgate no longer calls it, and it was never meant for applications.
 */
@Deprecated
public final class Keys {

    private Keys() {}

    /** Never zero, and different in each process. */
    public static long fingerprint(List<Selector> selectors, Caller caller) {
        return KeyHasher.fingerprint(selectors, caller);
    }
}
