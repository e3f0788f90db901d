package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.law.LimitLaw;
import io.github.headgate.core.internal.law.Sample;

/** A limit that never moves. */
record FixedLaw(int limit) implements LimitLaw {

    @Override
    public String reason() {
        return "the limit is fixed";
    }

    @Override
    public void onSample(Sample sample, long now) {}
}
