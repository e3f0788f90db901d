package io.github.headgate.core.internal.pipeline;

import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perMinute;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PipelineTest {

    private static final Instant NOW = Instant.ofEpochSecond(1000);
    private static final Policy BY_CONSUMER = Policy.of("p", RateRule.of(List.of(Selector.CREDENTIAL), perMinute(2)));

    private final ManualTicker ticker = new ManualTicker();

    private Generation generation;

    /** A request whose consumer is known once the test completes {@code lookUp}. */
    private static final class SlowlyIdentified implements RequestView {

        final CompletableFuture<Void> lookUp = new CompletableFuture<>();
        int lookUps;

        @Override
        public String address() {
            return "192.0.2.1";
        }

        @Override
        public Placement placement() {
            return new Placement(null, "orders", List.of(), "orders", List.of());
        }

        @Override
        public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
            return ConditionMatch.EVERY_READING;
        }

        @Override
        public CompletableFuture<?> identify() {
            lookUps++;
            return lookUp;
        }
    }

    private Pipeline pipelineOf(Policy... policies) {
        generation = Generation.compile(PolicySet.of(policies), ticker, null);
        Pipeline compiled = Facades.unwrap(generation);
        return compiled.with(new ResponseRules(429, 503, Set.of(500), true, false, List.of()));
    }

    private long allowed() {
        return generation.policy("p").orElseThrow().counts().allowed();
    }

    @Test
    void aRequestThatNeedsNoConsumerIsDecidedAtOnceAndNobodyIsLookedUp() {
        SlowlyIdentified request = new SlowlyIdentified();

        Ticket ticket = pipelineOf(byIp("p", perMinute(2))).admit(request);

        assertThat(ticket.pending()).isNull();
        assertThat(ticket.state()).isEqualTo(Ticket.State.ADMITTED);
        assertThat(request.lookUps).isZero();
    }

    @Test
    void aConsumerThatIsAtHandNeedsNoWait() {
        SlowlyIdentified request = new SlowlyIdentified();
        request.lookUp.complete(null);

        Ticket ticket = pipelineOf(BY_CONSUMER).admit(request);

        assertThat(ticket.pending()).isNull();
        assertThat(ticket.state()).isEqualTo(Ticket.State.ADMITTED);
    }

    @Test
    void nothingIsSpentUntilTheConsumerIsKnown() {
        SlowlyIdentified request = new SlowlyIdentified();
        Ticket ticket = pipelineOf(BY_CONSUMER).admit(request);
        assertThat(ticket.pending()).isNotDone();
        assertThat(allowed()).isZero();

        request.lookUp.complete(null);

        assertThat(ticket.pending()).isCompleted();
        assertThat(ticket.state()).isEqualTo(Ticket.State.ADMITTED);
        assertThat(allowed()).isOne();
    }

    @Test
    void aClientThatLeavesEndsTheLookUpAndSpendsNothing() {
        SlowlyIdentified request = new SlowlyIdentified();
        Ticket ticket = pipelineOf(BY_CONSUMER).admit(request);

        ticket.close();

        assertThat(request.lookUp).isCancelled();
        assertThat(ticket.pending()).isCompleted();
        assertThat(ticket.state()).isEqualTo(Ticket.State.UNDECIDED);
        assertThat(allowed()).isZero();
    }

    @Test
    void aFailedLookUpIsAFaultAndNotARefusal() {
        SlowlyIdentified request = new SlowlyIdentified();
        request.lookUp.completeExceptionally(new IllegalStateException("broken"));

        Ticket ticket = pipelineOf(BY_CONSUMER).admit(request);

        assertThat(ticket.pending()).isCompletedExceptionally();
        assertThat(ticket.isRefused()).isFalse();
    }

    @Test
    void r8ATicketGivesTheStatusAndHeadersAsData() {
        Pipeline pipeline = pipelineOf(byIp("p", perMinute(1)));

        Ticket admitted = pipeline.admit(new SlowlyIdentified());
        ticker.advance(Duration.ofSeconds(20));
        Ticket refused = pipeline.admit(new SlowlyIdentified());

        assertThat(lines(admitted))
                .containsExactly("X-RateLimit-Limit: 1", "X-RateLimit-Remaining: 0", "X-RateLimit-Reset: 1060");
        assertThat(refused.status()).isEqualTo(429);
        assertThat(lines(refused))
                .containsExactly(
                        "Retry-After: 40",
                        "X-RateLimit-Limit: 1",
                        "X-RateLimit-Remaining: 0",
                        "X-RateLimit-Reset: 1040");
    }

    private static List<String> lines(Ticket ticket) {
        return ticket.headers(NOW, NOW).stream()
                .map(header -> header.name() + ": " + header.value())
                .toList();
    }
}
