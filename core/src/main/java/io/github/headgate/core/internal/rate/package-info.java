/** Checks a request against rate limits, and spends from all of them or from none. */
@NullMarked
package io.github.headgate.core.internal.rate;

import org.jspecify.annotations.NullMarked;
