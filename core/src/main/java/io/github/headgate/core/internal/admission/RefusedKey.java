package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.table.NamedKey;
import org.jspecify.annotations.Nullable;

/**
 * The budget by which a request is refused. It holds nothing that operators may not see.
 *
 * @param limit the name of a window or a quota, by which a reset knows it; otherwise empty
 * @param key as operators see it; empty if the limit has no keys
 * @param ofRate null unless it is a rate limit's
 */
public record RefusedKey(String limit, String key, @Nullable NamedKey ofRate) {}
