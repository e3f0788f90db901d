/** A policy's options that the released records have no room for. */
@NullMarked
package io.github.headgate.core.internal.policy;

import org.jspecify.annotations.NullMarked;
