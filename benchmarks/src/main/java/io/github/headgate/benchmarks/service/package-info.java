/** A servlet application, with the limiters that Headgate is compared with there. */
@NullMarked
package io.github.headgate.benchmarks.service;

import org.jspecify.annotations.NullMarked;
