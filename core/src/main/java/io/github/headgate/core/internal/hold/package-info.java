/** Amounts that a key holds while its requests run: places in flight, and tokens that are reserved. */
@NullMarked
package io.github.headgate.core.internal.hold;

import org.jspecify.annotations.NullMarked;
