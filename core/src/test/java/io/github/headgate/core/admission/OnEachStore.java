package io.github.headgate.core.admission;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.rate.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** For tests whose limits must behave alike in both stores. */
@ParameterizedClass
@EnumSource(Store.class)
abstract class OnEachStore {

    static final TestRequest ALICE = TestRequest.from("192.0.2.1");
    static final TestRequest BOB = TestRequest.from("192.0.2.2");

    @Parameter
    Store kind;

    final MemoryStore store = new MemoryStore();
    final TestGateway gateway = new TestGateway(store);

    /** Attaches them globally. */
    void load(Policy... policies) {
        gateway.load(stored(policies));
    }

    /** Attaches them to no request but those whose route names them. */
    void define(Policy... policies) {
        gateway.define(stored(policies));
    }

    private Policy[] stored(Policy... policies) {
        return Stream.of(policies).map(policy -> policy.withStore(kind)).toArray(Policy[]::new);
    }

    void pass(Duration time) {
        gateway.scheduler.advance(time);
    }

    static Rejection rejection(Reason reason, String policy, long limit, long retrySeconds) {
        return new Rejection(reason, List.of(policy), List.of(policy), limit, Duration.ofSeconds(retrySeconds), "");
    }
}
