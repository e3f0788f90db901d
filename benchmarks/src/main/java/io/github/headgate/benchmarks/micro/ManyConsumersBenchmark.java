package io.github.headgate.benchmarks.micro;

import io.github.headgate.benchmarks.engine.Engines;
import io.github.headgate.benchmarks.engine.KnownRequest;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The gateway's call for a request, where every consumer has a policy of its own. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class ManyConsumersBenchmark {

    /** Policies, and as many consumers. */
    @Param({"10", "10000"})
    public int configured;

    /** The consumers that send, picked at random. */
    @Param("10")
    public int sending;

    private RateLimitEngine engine;
    private RequestView[] senders;

    @Setup
    public void compile() {
        engine = PolicyPerConsumer.compile(configured);
        senders = new Random(1)
                .ints(0, configured)
                .distinct()
                .limit(Math.min(sending, configured))
                .mapToObj(i -> new KnownRequest(ClientAddresses.address(i), PolicyPerConsumer.consumer(i)))
                .toArray(RequestView[]::new);
    }

    @Benchmark
    public Ticket admit(RequestCursor position) {
        Ticket ticket = Engines.decide(engine, senders[position.advance(senders.length)]);
        if (!ticket.isAdmitted()) {
            throw new IllegalStateException("A budget ran out");
        }
        return ticket;
    }
}
