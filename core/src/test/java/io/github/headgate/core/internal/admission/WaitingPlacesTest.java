package io.github.headgate.core.internal.admission;

import static io.github.headgate.core.admission.Policies.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.admission.Policies;
import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.rate.Rules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WaitingPlacesTest {

    private static final Duration LONG = Duration.ofMinutes(10);

    private final TestGateway gateway = new TestGateway()
            .define(
                    policy("paced", Rules.paced(Rules.BY_CONSUMER, Duration.ofNanos(10_000), LONG)),
                    policy("places", Policies.places(Rules.BY_CONSUMER, 1, LONG)));

    private Ticket send(String consumer, String policy) {
        return gateway.send(TestRequest.from("192.0.2.1").as(consumer).to("orders", policy));
    }

    @Test
    void oneConsumerGetsHalfOfWhatTheHeapHoldsAndOthersStillWait() {
        List<Ticket> tickets = new ArrayList<>(List.of(send("greedy", "paced"), send("greedy", "places")));
        for (long i = 0; i < Waits.PLACES / 2; i++) {
            tickets.add(send("greedy", "paced"));
        }
        assertThat(tickets).noneMatch(Ticket::isRefused);

        assertThat(send("greedy", "paced").reason()).isEqualTo(Reason.OVER_RATE);
        assertThat(send("greedy", "places").reason()).isEqualTo(Reason.OVER_IN_FLIGHT);
        tickets.add(send("modest", "paced"));
        Ticket waiting = send("modest", "paced");
        assertThat(waiting.isRefused()).isFalse();
        assertThat(waiting.pending()).isNotDone();

        gateway.end(waiting);
        tickets.forEach(gateway::end);
        gateway.assertNothingIsHeld();
    }
}
