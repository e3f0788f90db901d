/** The limiters that the simulator compares. */
@NullMarked
package io.github.headgate.benchmarks.overload.limiters;

import org.jspecify.annotations.NullMarked;
