/** Logging that is safe on an event loop, and under a flood. */
@NullMarked
package io.github.headgate.internal.logging;

import org.jspecify.annotations.NullMarked;
