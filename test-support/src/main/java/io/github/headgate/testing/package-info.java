/** Real servers for tests and benchmarks, on free loopback ports. */
@NullMarked
package io.github.headgate.testing;

import org.jspecify.annotations.NullMarked;
