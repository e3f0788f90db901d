/** Remembers the requests that were refused before they reached the gateway. */
@NullMarked
package io.github.headgate.internal.edge;

import org.jspecify.annotations.NullMarked;
