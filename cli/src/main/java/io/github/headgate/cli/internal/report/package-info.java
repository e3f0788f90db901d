/** Writes the result of a replay for a terminal, for a program, or as a page. */
@NullMarked
package io.github.headgate.cli.internal.report;

import org.jspecify.annotations.NullMarked;
