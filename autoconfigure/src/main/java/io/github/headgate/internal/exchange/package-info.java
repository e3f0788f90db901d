/** Shows the engine a WebFlux exchange, and keeps what Headgate knows of it. */
@NullMarked
package io.github.headgate.internal.exchange;

import org.jspecify.annotations.NullMarked;
