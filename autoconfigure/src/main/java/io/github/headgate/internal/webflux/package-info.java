/** What the WebFlux gateway and WebFlux services share, and the adapter for the latter. */
@NullMarked
package io.github.headgate.internal.webflux;

import org.jspecify.annotations.NullMarked;
