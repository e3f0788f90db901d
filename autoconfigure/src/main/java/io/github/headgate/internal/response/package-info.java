/** Writes what a ticket says into a WebFlux response. */
@NullMarked
package io.github.headgate.internal.response;

import org.jspecify.annotations.NullMarked;
