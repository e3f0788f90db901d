/** Times the command line's jar on generated logs. */
@NullMarked
package io.github.headgate.benchmarks.cli;

import org.jspecify.annotations.NullMarked;
