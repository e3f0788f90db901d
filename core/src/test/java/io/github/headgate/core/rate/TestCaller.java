package io.github.headgate.core.rate;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import java.util.HashMap;
import java.util.Map;

/** A caller with an address and any other values. */
public record TestCaller(String address, Map<Selector, String> values) implements Caller {

    public static TestCaller at(String address) {
        return new TestCaller(address, Map.of());
    }

    public TestCaller with(Selector selector, String value) {
        Map<Selector, String> more = new HashMap<>(values);
        more.put(selector, value);
        return new TestCaller(address, more);
    }

    @Override
    public String valueOf(Selector selector) {
        return values.get(selector);
    }
}
