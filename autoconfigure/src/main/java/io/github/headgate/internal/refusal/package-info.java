/** Answers refused requests. */
@NullMarked
package io.github.headgate.internal.refusal;

import org.jspecify.annotations.NullMarked;
