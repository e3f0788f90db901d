/** The limit on requests in flight, and the laws that move it. */
@NullMarked
package io.github.headgate.core.concurrency;

import org.jspecify.annotations.NullMarked;
