/** Callers, gateways and an upstream in virtual time. */
@NullMarked
package io.github.headgate.benchmarks.overload.simulation;

import org.jspecify.annotations.NullMarked;
