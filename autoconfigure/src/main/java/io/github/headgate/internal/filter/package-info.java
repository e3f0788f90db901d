/** What every adapter does with an exchange: has it decided, and carries the decision out. */
@NullMarked
package io.github.headgate.internal.filter;

import org.jspecify.annotations.NullMarked;
