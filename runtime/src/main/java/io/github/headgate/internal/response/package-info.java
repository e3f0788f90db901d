/** Turns a decision into a status and headers. */
@NullMarked
package io.github.headgate.internal.response;

import org.jspecify.annotations.NullMarked;
