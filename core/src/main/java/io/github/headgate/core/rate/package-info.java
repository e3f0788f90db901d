/** Keyed GCRA budgets in bounded memory, spent all together or not at all. */
@NullMarked
package io.github.headgate.core.rate;

import org.jspecify.annotations.NullMarked;
