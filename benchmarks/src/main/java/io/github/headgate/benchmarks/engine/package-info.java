/** Runs the engine with no gateway around it. */
@NullMarked
package io.github.headgate.benchmarks.engine;

import org.jspecify.annotations.NullMarked;
