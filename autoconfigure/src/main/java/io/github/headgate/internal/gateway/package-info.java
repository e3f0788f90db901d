/** The adapter for the WebFlux gateway. */
@NullMarked
package io.github.headgate.internal.gateway;

import org.jspecify.annotations.NullMarked;
