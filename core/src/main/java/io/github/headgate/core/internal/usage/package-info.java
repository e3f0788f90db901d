/** Counts in calendar periods: the periods, the keys, what a store of them must do, and the store in memory. */
@NullMarked
package io.github.headgate.core.internal.usage;

import org.jspecify.annotations.NullMarked;
