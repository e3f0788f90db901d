/** Turns Spring's property sources into a tree of nodes and plain values, and collects the mistakes in them. */
@NullMarked
package io.github.headgate.internal.binding;

import org.jspecify.annotations.NullMarked;
