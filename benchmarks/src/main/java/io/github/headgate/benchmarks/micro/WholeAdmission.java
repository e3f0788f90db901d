package io.github.headgate.benchmarks.micro;

import io.github.headgate.core.admission.Attached;
import io.github.headgate.core.admission.Decision;
import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.Request;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Selector;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** All that core does for a request: find its policies, decide, count, and close. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class WholeAdmission {

    private record Sender(String consumer, String address) implements Request {

        @Override
        public @Nullable String valueOf(Selector selector) {
            return selector.kind() == Selector.Kind.CREDENTIAL ? consumer : null;
        }

        @Override
        public String service() {
            return "orders";
        }

        @Override
        public boolean meetsConditionsOf(Policy policy) {
            return true;
        }
    }

    /** Policies, and as many consumers. */
    @Param({"10", "10000"})
    public int configured;

    /** The consumers that send, picked at random. */
    @Param("10")
    public int sending;

    private Generation generation;
    private Sender[] senders;

    @Setup
    public void compile() {
        generation = Tenants.compile(configured);
        senders = new Random(1)
                .ints(0, configured)
                .distinct()
                .limit(Math.min(sending, configured))
                .mapToObj(i -> new Sender(Tenants.consumer(i), Traffic.address(i)))
                .toArray(Sender[]::new);
    }

    @Benchmark
    public Decision admit(Cursor cursor) {
        Sender sender = senders[cursor.advance(senders.length)];
        List<Attached> attached = generation.attachedTo(
                new Placement(sender.consumer(), "orders", List.of(), sender.service(), List.of()));
        Decision.Admitted admitted = (Decision.Admitted) generation.admit(generation.select(attached, sender), sender);
        admitted.passage().close();
        return admitted;
    }
}
