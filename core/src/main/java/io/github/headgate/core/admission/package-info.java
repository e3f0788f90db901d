/** The one decision that joins rate limits, adaptive factors and concurrency limits. */
@NullMarked
package io.github.headgate.core.admission;

import org.jspecify.annotations.NullMarked;
