package io.github.headgate.benchmarks.micro;

import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.pipeline.Pipeline;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.internal.pipeline.Ticket;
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

    private Pipeline pipeline;
    private RequestView[] senders;

    @Setup
    public void compile() {
        pipeline = Facades.unwrap(PolicyPerConsumer.compile(configured));
        senders = new Random(1)
                .ints(0, configured)
                .distinct()
                .limit(Math.min(sending, configured))
                .mapToObj(i -> new HeadgateLimiter.InMemoryRequestView(
                        HeadgateLimiter.placementOf(PolicyPerConsumer.consumer(i)), ClientAddresses.address(i)))
                .toArray(RequestView[]::new);
    }

    @Benchmark
    public Ticket admit(RequestCursor position) {
        Ticket ticket = pipeline.admit(senders[position.advance(senders.length)]);
        if (ticket.state() != Ticket.State.ADMITTED) {
            throw new IllegalStateException("A budget ran out");
        }
        return ticket;
    }
}
