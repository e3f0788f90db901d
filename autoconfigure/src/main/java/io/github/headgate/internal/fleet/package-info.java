/** What the instances of a fleet tell each other for their operators: overrides and figures. */
@NullMarked
package io.github.headgate.internal.fleet;

import org.jspecify.annotations.NullMarked;
