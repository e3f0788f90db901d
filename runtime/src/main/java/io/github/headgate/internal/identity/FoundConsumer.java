package io.github.headgate.internal.identity;

import io.github.headgate.core.internal.policy.ConsumerSettings;
import org.jspecify.annotations.Nullable;

/**
 * What the file and the directory say of a key, a principal or a group.
 *
 * @param name null if it has no consumer
 * @param settings null if the consumer has none of its own
 * @param group null if it is in none. A group that nobody knows has only a name
 */
public record FoundConsumer(
        @Nullable String name,
        @Nullable ConsumerSettings settings,
        Result result,
        @Nullable FoundConsumer group) {

    public static final FoundConsumer NOBODY = new FoundConsumer(null, null, Result.NOT_LISTED, null);
    public static final FoundConsumer UNKNOWN = new FoundConsumer(null, null, Result.UNKNOWN, null);
    public static final FoundConsumer FAILED = new FoundConsumer(null, null, Result.FAILED, null);

    public enum Result {
        KNOWN,
        /** Nothing is said of it. A principal is then a consumer with no plan. */
        NOT_LISTED,
        /** It has expired, or a directory that knows other principals does not know it. */
        UNKNOWN,
        /** The directory could not be asked, so there may be more to know. */
        FAILED
    }

    public static FoundConsumer known(String name, @Nullable ConsumerSettings settings) {
        return new FoundConsumer(name, settings, Result.KNOWN, null);
    }

    public boolean failed() {
        return result == Result.FAILED;
    }
}
