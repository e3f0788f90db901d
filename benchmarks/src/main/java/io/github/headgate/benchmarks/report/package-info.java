/** Tables and plots, for the simulator and the load runs. */
@NullMarked
package io.github.headgate.benchmarks.report;

import org.jspecify.annotations.NullMarked;
