/** Looks up a client or a request that an operator describes. */
@NullMarked
package io.github.headgate.internal.endpoint.lookup;

import org.jspecify.annotations.NullMarked;
