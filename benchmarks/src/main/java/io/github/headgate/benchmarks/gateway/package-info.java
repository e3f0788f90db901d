/** The gateway that the load runs start as a process of its own. */
@NullMarked
package io.github.headgate.benchmarks.gateway;

import org.jspecify.annotations.NullMarked;
