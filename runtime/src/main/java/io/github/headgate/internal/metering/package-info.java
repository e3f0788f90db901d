/** Reads what a request cost from the upstream's response, as it passes through. */
@NullMarked
package io.github.headgate.internal.metering;

import org.jspecify.annotations.NullMarked;
