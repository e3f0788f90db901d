package io.github.headgate.core.admission;

import io.github.headgate.core.policy.Policy;
import java.util.Set;

/** A request that meets the conditions of every policy but the {@code unmet} ones. */
record TestRequest(String address, String service, Set<String> unmet) implements Request {

    static TestRequest from(String address) {
        return new TestRequest(address, "orders", Set.of());
    }

    TestRequest to(String other) {
        return new TestRequest(address, other, unmet);
    }

    TestRequest failing(String policy) {
        return new TestRequest(address, service, Set.of(policy));
    }

    @Override
    public boolean meetsConditionsOf(Policy policy) {
        return !unmet.contains(policy.name());
    }
}
