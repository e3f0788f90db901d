/**
 * The {@code capacity} law; start at {@link CapacityLaw}. Nothing here has a clock, and the limiter's lock guards it
 * all.
 */
@NullMarked
package io.github.headgate.core.internal.capacity;

import org.jspecify.annotations.NullMarked;
