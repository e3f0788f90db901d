/** A compiled configuration, and an operator's view of its policies. Not for applications. */
@NullMarked
package io.github.headgate.core.admission;

import org.jspecify.annotations.NullMarked;
