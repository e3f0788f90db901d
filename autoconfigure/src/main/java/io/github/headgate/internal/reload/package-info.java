/** Follows the configuration files while the application runs, and leaves its environment as it is. */
@NullMarked
package io.github.headgate.internal.reload;

import org.jspecify.annotations.NullMarked;
