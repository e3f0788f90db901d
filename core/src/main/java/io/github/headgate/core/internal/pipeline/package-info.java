/** The way of a request, whatever server it came through: identify, select policies, reserve, then settle. */
@NullMarked
package io.github.headgate.core.internal.pipeline;

import org.jspecify.annotations.NullMarked;
