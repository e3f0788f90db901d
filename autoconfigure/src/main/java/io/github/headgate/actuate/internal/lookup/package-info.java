/** Looks up a client or a request that an operator describes. */
@NullMarked
package io.github.headgate.actuate.internal.lookup;

import org.jspecify.annotations.NullMarked;
