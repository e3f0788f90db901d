package io.github.headgate.core.internal.concurrency;

/** A limit that never moves. */
record FixedLaw(int limit) implements LimitLaw {

    @Override
    public String reason() {
        return "the limit is fixed";
    }

    @Override
    public void onSample(Sample sample, long now) {}
}
