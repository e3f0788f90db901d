/** Reads {@code headgate.*} from the environment, and reports every mistake in it. */
@NullMarked
package io.github.headgate.config;

import org.jspecify.annotations.NullMarked;
