package io.github.headgate.internal.identity;

import io.github.headgate.core.internal.policy.ConsumerSettings;
import org.jspecify.annotations.Nullable;

/**
 * What the file and the directory say of a key or a principal.
 *
 * @param name null if it has no consumer
 * @param settings null if the consumer has none of its own
 * @param failed whether the directory could not be asked, so that there may be more to know
 */
public record FoundConsumer(@Nullable String name, @Nullable ConsumerSettings settings, boolean failed) {

    public static final FoundConsumer NOBODY = new FoundConsumer(null, null, false);
    public static final FoundConsumer FAILED = new FoundConsumer(null, null, true);
}
