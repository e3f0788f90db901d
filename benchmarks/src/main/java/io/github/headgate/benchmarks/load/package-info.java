/** Load runs through real gateway processes. */
@NullMarked
package io.github.headgate.benchmarks.load;

import org.jspecify.annotations.NullMarked;
