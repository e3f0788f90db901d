package io.github.headgate.benchmarks.overload;

import io.github.headgate.core.policy.Priority;
import java.util.List;

/** A client that sends a share of all arrivals. */
record Source(double share, Priority priority, long key) {

    static final List<Source> ONE = List.of(new Source(1, Priority.NORMAL, 0));
}
