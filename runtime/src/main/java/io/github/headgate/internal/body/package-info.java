/** Reads a request's body for {@code body:} selectors and the size of its prompt, and keeps it for the upstream. */
@NullMarked
package io.github.headgate.internal.body;

import org.jspecify.annotations.NullMarked;
