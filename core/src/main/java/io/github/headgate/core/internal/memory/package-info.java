/** Bounds what clients can make a gateway keep, and shares it out among them. */
@NullMarked
package io.github.headgate.core.internal.memory;

import org.jspecify.annotations.NullMarked;
