/** The rate limits of a configuration as an operator sees them, and the interface of the shared store. */
@NullMarked
package io.github.headgate.core.rate;

import org.jspecify.annotations.NullMarked;
