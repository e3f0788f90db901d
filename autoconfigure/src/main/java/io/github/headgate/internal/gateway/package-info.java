/** The filters that join Spring Cloud Gateway on WebFlux to the engine. */
@NullMarked
package io.github.headgate.internal.gateway;

import org.jspecify.annotations.NullMarked;
