/** Holds the running configuration with all that follows from it, and replaces it on a reload. */
@NullMarked
package io.github.headgate.internal.generation;

import org.jspecify.annotations.NullMarked;
