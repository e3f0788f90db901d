/** Who is refused or kept waiting, as operators see it. */
@NullMarked
package io.github.headgate.core.internal.statistics;

import org.jspecify.annotations.NullMarked;
