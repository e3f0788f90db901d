package io.github.headgate.core.internal.table;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/**
 * Turns a caller's values into a key: a fingerprint to look it up by, and a name that is safe to show.
 *
 * <p>The hashes are secret to this process. Each component is hashed apart, so no separator can be forged, and
 * addresses have a hash of their own, so no value can pose as one.
 */
public final class KeyHasher {

    private static final int LONGEST_SHOWN = 128;
    private static final SecureRandom SECRETS = new SecureRandom();
    private static final Hasher64 ADDRESSES = secretHash();
    private static final Hasher64 VALUES = secretHash();

    /** Apart from the others, so that what is shown tells nothing about fingerprints. */
    private static final Hasher64 DIGESTS = secretHash();

    /** For the hash of endpoints. It is drawn here, because a migrated route is compiled on an event loop. */
    public static final long ENDPOINT_SALT = SECRETS.nextLong();

    private KeyHasher() {}

    /** PolymurHash bounds the chance of a collision for anyone who does not know the seeds. */
    private static Hasher64 secretHash() {
        return Hashing.polymurHash2_0(SECRETS.nextLong(), SECRETS.nextLong(), SECRETS.nextLong());
    }

    /** Draws the secrets now, which reads a device, so that no request has to. */
    public static void initialize() {}

    /** Never zero, which marks an empty slot. */
    public static long fingerprint(List<Selector> selectors, Caller caller) {
        long key = selectors.isEmpty() ? 0 : component(selectors.get(0), caller);
        for (int i = 1; i < selectors.size(); i++) {
            key = VALUES.hashLongLongToLong(key, component(selectors.get(i), caller));
        }
        return key | 1;
    }

    private static long component(Selector selector, Caller caller) {
        String value = caller.valueOf(selector);
        return value == null ? ADDRESSES.hashCharsToLong(caller.address()) : VALUES.hashCharsToLong(value);
    }

    /** The fingerprint of a name that is shown as it is. */
    public static long fingerprint(String name) {
        return VALUES.hashCharsToLong(name) | 1;
    }

    /** The components joined by {@code |}, each as it is or as a short digest; {@code *} for the shared key. */
    public static String name(List<Selector> selectors, Caller caller, Set<Selector> reveal) {
        if (selectors.isEmpty()) {
            return "*";
        }
        StringBuilder name = new StringBuilder();
        for (Selector selector : selectors) {
            String value = caller.valueOf(selector);
            if (value == null) {
                name.append(caller.address());
            } else if (isShown(selector, reveal)) {
                name.append(printable(value));
            } else {
                name.append('#').append(HexFormat.of().toHexDigits((int) DIGESTS.hashCharsToLong(value)));
            }
            name.append('|');
        }
        return name.substring(0, name.length() - 1);
    }

    private static boolean isShown(Selector selector, Set<Selector> reveal) {
        return selector.kind().isShown() || reveal.contains(selector.plain());
    }

    /** Text from a request, with no control characters and of a bounded length. */
    public static String printable(String value) {
        StringBuilder name = new StringBuilder();
        for (int i = 0; i < Math.min(value.length(), LONGEST_SHOWN); i++) {
            char c = value.charAt(i);
            name.append(Character.isISOControl(c) ? '?' : c);
        }
        if (value.length() > LONGEST_SHOWN) {
            name.append("...");
        }
        return name.toString();
    }
}
