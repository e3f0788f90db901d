/**
 * The concurrency limiter: permits, the wait queue, priorities, fair shares, and the {@code aimd} and {@code fixed}
 * laws.
 */
@NullMarked
package io.github.headgate.core.internal.concurrency;

import org.jspecify.annotations.NullMarked;
