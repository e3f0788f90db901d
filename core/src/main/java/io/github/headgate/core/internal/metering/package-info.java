/** Reserves an estimate when a request is admitted, and settles it from the response's body. */
@NullMarked
package io.github.headgate.core.internal.metering;

import org.jspecify.annotations.NullMarked;
