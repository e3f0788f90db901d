/** Finds windows that would have touched only a chosen share of the clients in a log. */
@NullMarked
package io.github.headgate.cli.internal.suggest;

import org.jspecify.annotations.NullMarked;
