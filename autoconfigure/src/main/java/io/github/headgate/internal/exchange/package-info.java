/** Shows the pipeline a WebFlux exchange . */
@NullMarked
package io.github.headgate.internal.exchange;

import org.jspecify.annotations.NullMarked;
