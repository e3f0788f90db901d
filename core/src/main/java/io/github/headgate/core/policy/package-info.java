/** The clock that an application may replace. */
@NullMarked
package io.github.headgate.core.policy;

import org.jspecify.annotations.NullMarked;
