/** The public face of the limit on requests in flight. The machinery is in {@code core.internal.concurrency}. */
@NullMarked
package io.github.headgate.core.concurrency;

import org.jspecify.annotations.NullMarked;
