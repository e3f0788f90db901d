package io.github.headgate.benchmarks.overload;

import java.util.random.RandomGenerator;

/** The service behind the gateways. It does the work even for a caller that has given up. */
sealed interface Upstream permits QueueingUpstream, SharingUpstream {

    static Upstream of(Scenario scenario, RandomGenerator random) {
        return scenario.queue() == Scenario.SHARING
                ? new SharingUpstream(scenario, random)
                : new QueueingUpstream(scenario, random);
    }

    void enter(Phase next, long now);

    void accept(Call call, long now);

    /** {@link Long#MAX_VALUE} while idle. */
    long nextAnswerAt();

    /** Moves on to {@link #nextAnswerAt}. */
    Call answer();
}
