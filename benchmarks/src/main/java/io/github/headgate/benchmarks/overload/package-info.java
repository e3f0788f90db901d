/** A simulator that drives the real limiters through overload scenarios in virtual time. */
@NullMarked
package io.github.headgate.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
