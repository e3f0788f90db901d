/** The services that the load runs put behind a gateway. */
@NullMarked
package io.github.headgate.benchmarks.upstream;

import org.jspecify.annotations.NullMarked;
