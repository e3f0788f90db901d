/** The shared store as an instance runs it, and what instances tell each other through it: overrides and figures. */
@NullMarked
package io.github.headgate.internal.fleet;

import org.jspecify.annotations.NullMarked;
