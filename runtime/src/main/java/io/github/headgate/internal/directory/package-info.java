/** Finds a consumer's settings: in the file, or through a cache in the directory. */
@NullMarked
package io.github.headgate.internal.directory;

import org.jspecify.annotations.NullMarked;
