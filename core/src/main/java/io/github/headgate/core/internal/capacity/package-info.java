/** The {@code capacity} law. */
@NullMarked
package io.github.headgate.core.internal.capacity;

import org.jspecify.annotations.NullMarked;
