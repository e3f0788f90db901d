/** What the engine asks of the store that a fleet shares. */
@NullMarked
package io.github.headgate.core.internal.shared;

import org.jspecify.annotations.NullMarked;
