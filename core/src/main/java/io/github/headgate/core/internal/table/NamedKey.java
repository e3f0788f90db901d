package io.github.headgate.core.internal.table;

import org.jspecify.annotations.Nullable;

/**
 * A key with the names that its table does not keep.
 *
 * @param shown the name that is safe to show
 * @param storedAs its name in the shared store; null in a local rule
 */
public record NamedKey(
        long fingerprint, String shown, @Nullable String storedAs) {}
