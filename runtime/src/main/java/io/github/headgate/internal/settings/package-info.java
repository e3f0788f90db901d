/** The schema of {@code headgate.*}, and a reader for each of its blocks. */
@NullMarked
package io.github.headgate.internal.settings;

import org.jspecify.annotations.NullMarked;
