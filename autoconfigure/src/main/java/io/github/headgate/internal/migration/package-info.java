/** Moves the gateway's RequestRateLimiter filters onto Headgate, and says which it could not move. */
@NullMarked
package io.github.headgate.internal.migration;

import org.jspecify.annotations.NullMarked;
