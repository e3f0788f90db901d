/** What one check costs in time and memory, beside Bucket4j in Caffeine. */
@NullMarked
package io.github.headgate.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
