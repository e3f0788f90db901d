package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.policy.Selector;

/**
 * A request from an address, with a consumer if that is not null.
 *
 * @param scheduler null if it cannot wait
 */
record Client(String address, String consumer, RequestScheduler scheduler) implements RequestView {

    static Client at(String address) {
        return new Client(address, null, null);
    }

    static Client named(String consumer) {
        return new Client("192.0.2.1", consumer, null);
    }

    @Override
    public String valueOf(Selector selector) {
        return selector.equals(Selector.CREDENTIAL) ? consumer : null;
    }

    @Override
    public Placement placement() {
        return Placement.UNROUTED;
    }

    @Override
    public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
        return ConditionMatch.EVERY_READING;
    }
}
