/** The store that a fleet shares, on Redis or Valkey. */
@NullMarked
package io.github.headgate.internal.redis;

import org.jspecify.annotations.NullMarked;
