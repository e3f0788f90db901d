package io.github.headgate.benchmarks.overload;

/** One admitted request. */
final class Call {

    final long start;
    final int source;
    final Gate.Pass pass;

    /** When the upstream answers; known once it has begun the work or refused it. */
    long end;

    boolean success;

    /** Whether the gateway has had the answer or given up. */
    boolean over;

    Call(long start, int source, Gate.Pass pass) {
        this.start = start;
        this.source = source;
        this.pass = pass;
    }
}
