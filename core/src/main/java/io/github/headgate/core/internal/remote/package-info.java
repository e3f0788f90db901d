/** The side of a rate limit that lives in the store which a fleet shares. */
@NullMarked
package io.github.headgate.core.internal.remote;

import org.jspecify.annotations.NullMarked;
