/** What a concurrency limiter and the law that moves its limit know of each other. */
@NullMarked
package io.github.headgate.core.internal.law;

import org.jspecify.annotations.NullMarked;
