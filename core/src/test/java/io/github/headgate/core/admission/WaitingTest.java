package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.FOR_ALL;
import static io.github.headgate.core.rate.Rules.paced;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.internal.traffic.Endpoint;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Waiting for a place, a turn or a permit. */
class WaitingTest extends OnEachStore {

    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @Test
    void c9ARequestWaitsForAPermitAndIsShedWhenItsTimeIsUp() {
        load(policy("p", permits(1, SECOND)));
        Ticket running = gateway.send(ALICE);
        Ticket served = gateway.send(ALICE);
        assertThat(served.pending()).isNotDone();

        gateway.end(running);
        assertThat(served.isAdmitted()).isTrue();
        assertThat(served.pending()).isCompleted();

        Ticket shed = gateway.send(ALICE);
        pass(SECOND);
        assertThat(shed.reason()).isEqualTo(Reason.SHED);
        assertThat(shed.pending()).isCompleted();
        assertThat(gateway.policy("p").state().affected.counts(gateway.ticker.read()))
                .extractingByKey(new AffectedRequests.Group(AffectedRequests.Effect.WAITED, "orders"))
                .isEqualTo(new AffectedRequests.Counts(
                        2, Map.of(ALICE.address(), 2L), Map.of(Endpoint.UNKNOWN.label(), 2L)));
    }

    @Test
    void c9AClientThatLeavesTheQueueForAPermitCountsAsShed() {
        load(policy("p", permits(1, SECOND)));
        gateway.send(ALICE);

        gateway.end(gateway.send(ALICE));

        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(1, 0, 1, 0));
    }

    @Test
    void aWaitThatTheGatewayGivesUpIsShed() {
        load(policy("p", paced(BY_IP, SECOND, MINUTE)));
        Ticket running = gateway.send(ALICE);
        Ticket waiting = gateway.send(ALICE);

        running.stopWaiting();
        waiting.stopWaiting();

        assertThat(running.isEnded()).isFalse();
        assertThat(waiting.reason()).isEqualTo(Reason.SHED);
        assertThat(gateway.balance("p", ALICE).fullInNanos()).isEqualTo(SECOND.toNanos());
        gateway.assertNothingIsHeld();
    }

    @Test
    void onlyThoseBehindAClientThatLeavesMoveUp() {
        load(policy("p", paced(BY_IP, SECOND, MINUTE)));
        List<Ticket> tickets =
                Stream.generate(() -> gateway.send(ALICE)).limit(4).toList();

        gateway.end(tickets.get(2));

        assertThat(secondsUntilAdmitted(tickets.get(1), tickets.get(3))).containsExactly(1, 2);
    }

    @Test
    void norDoThoseAheadOfATurnThatWasKeptWhileWaitingForALaterOne() {
        define(
                policy("quick", paced(BY_IP, SECOND, MINUTE)),
                policy("slow", paced(BY_IP, Duration.ofSeconds(9), MINUTE)));
        gateway.send(ALICE.to("orders", "quick", "slow"));
        Ticket ahead = gateway.send(ALICE.to("orders", "quick"));
        Ticket leaving = gateway.send(ALICE.to("orders", "quick", "slow"));
        Ticket behind = gateway.send(ALICE.to("orders", "quick"));

        gateway.end(leaving);

        assertThat(secondsUntilAdmitted(ahead, behind)).containsExactly(1, 2);
    }

    @Test
    void aRequestWaitsNoLongerThanItsCallerWill() {
        load(policy("p", paced(BY_IP, Duration.ofSeconds(2), MINUTE)));

        assertThat(Stream.generate(() -> gateway.send(impatient()).reason()).limit(3))
                .containsExactly(null, null, Reason.OVER_RATE);
    }

    @Test
    void norLongerForAPermit() {
        load(policy("p", permits(1, MINUTE)));
        gateway.send(ALICE);
        Ticket waiting = gateway.send(impatient());

        pass(Duration.ofSeconds(2));
        assertThat(waiting.pending()).isNotDone();
        pass(SECOND);
        assertThat(waiting.reason()).isEqualTo(Reason.SHED);
    }

    private static TestRequest impatient() {
        return new TestRequest(ALICE.address()) {
            @Override
            public long patienceNanos() {
                return Duration.ofSeconds(3).toNanos();
            }
        };
    }

    @Test
    void requestsThatNeedTwoPlacesInOppositeOrdersDoNotSendEachOtherToTheBack() {
        define(policy("a", places(FOR_ALL, 1, MINUTE)), policy("b", places(FOR_ALL, 1, MINUTE)));
        Ticket running = gateway.send(ALICE.to("orders", "a", "b"));
        List<Ticket> waiting = Stream.of("ab", "ba", "ab", "ba")
                .map(order -> gateway.send(ALICE.to("orders", order.split("", 2))))
                .toList();

        for (int served = 1; served <= waiting.size(); served++) {
            gateway.end(running);
            assertThat(waiting).filteredOn(Ticket::isAdmitted).hasSize(served);
            running = waiting.stream()
                    .filter(ticket -> ticket.isAdmitted() && !ticket.isEnded())
                    .findFirst()
                    .orElseThrow();
        }
    }

    @Test
    void aRequestWhoseSchedulerHasStoppedIsRefusedRatherThanLeftWaiting() {
        load(policy("p", paced(BY_IP, SECOND, MINUTE)));
        gateway.send(ALICE);
        gateway.scheduler.shutDown();

        Ticket ticket = gateway.send(ALICE);

        ticket.pending().orTimeout(30, TimeUnit.SECONDS).join();
        assertThat(ticket.reason()).isEqualTo(Reason.STOPPING);
        gateway.assertNothingIsHeld();
    }

    private List<Integer> secondsUntilAdmitted(Ticket... tickets) {
        Integer[] seconds = new Integer[tickets.length];
        for (int second = 0; second < 10; second++) {
            for (int i = 0; i < tickets.length; i++) {
                if (seconds[i] == null && tickets[i].isAdmitted()) {
                    seconds[i] = second;
                }
            }
            pass(SECOND);
        }
        return Arrays.asList(seconds);
    }
}
