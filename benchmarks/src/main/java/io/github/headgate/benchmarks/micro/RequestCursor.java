package io.github.headgate.benchmarks.micro;

import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.ThreadParams;

/** One thread's place in a cycle of requests. Threads start far apart. */
@State(Scope.Thread)
public class RequestCursor {

    private double start;
    private int position = -1;

    @Setup
    public void spread(ThreadParams thread) {
        start = (double) thread.getThreadIndex() / thread.getThreadCount();
    }

    int advance(int length) {
        if (position < 0) {
            position = (int) (start * length);
        }
        position = position + 1 == length ? 0 : position + 1;
        return position;
    }
}
