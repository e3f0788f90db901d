/** How a request waits without a thread, and the order of those that wait for their turn under a rate limit. */
@NullMarked
package io.github.headgate.core.internal.waiting;

import org.jspecify.annotations.NullMarked;
