/** Shows the pipeline a WebFlux exchange that is served by Reactor Netty. */
@NullMarked
package io.github.headgate.internal.exchange;

import org.jspecify.annotations.NullMarked;
