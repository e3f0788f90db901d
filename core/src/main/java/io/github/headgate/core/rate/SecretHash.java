package io.github.headgate.core.rate;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.random.RandomGenerator;

/**
 * A hash of text, drawn at random, for which nobody who lacks the draw can choose collisions.
 *
 * <p>Short text is hashed multilinearly: the sum of each character times a secret of its position, plus a secret of the
 * length. Two texts then collide in at most one draw of 2<sup>49</sup>, at a third of the cost of PolymurHash, which
 * has a similar bound and takes the rest.
 */
final class SecretHash {

    private static final int LONGEST_SHORT = 64;

    private final long[] byPosition;
    private final long[] byLength;
    private final Hasher64 polymur;

    SecretHash(RandomGenerator secrets) {
        byPosition = secrets.longs(LONGEST_SHORT).toArray();
        byLength = secrets.longs(LONGEST_SHORT + 1).toArray();
        polymur = Hashing.polymurHash2_0(secrets.nextLong(), secrets.nextLong(), secrets.nextLong());
    }

    long of(String text) {
        int length = text.length();
        if (length >= byLength.length) {
            return polymur.hashCharsToLong(text);
        }
        long sum = byLength[length];
        for (int i = 0; i < length; i++) {
            sum += byPosition[i] * text.charAt(i);
        }
        return scatter(sum);
    }

    long of(long first, long second) {
        return polymur.hashLongLongToLong(first, second);
    }

    /** One to one. Similar texts give sums in even steps, which some draws would pile up in a table. */
    private static long scatter(long sum) {
        long mixed = (sum ^ (sum >>> 32)) * 0x9E37_79B9_7F4A_7C15L;
        return mixed ^ (mixed >>> 32);
    }
}
