/** Wires Headgate into a gateway, and reloads it. */
@NullMarked
package io.github.headgate.autoconfigure;

import org.jspecify.annotations.NullMarked;
