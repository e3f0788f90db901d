/** What the simulator is asked to run: scenarios, their two file formats, and random draws of them. */
@NullMarked
package io.github.headgate.benchmarks.overload.scenario;

import org.jspecify.annotations.NullMarked;
