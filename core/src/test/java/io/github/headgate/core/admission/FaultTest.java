package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.BY_CONSUMER;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.tokens;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.RateRule;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After an unexpected exception a request holds nothing. */
class FaultTest extends OnEachStore {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void g4WhicheverQuestionToTheRequestFailsItHoldsNothing(boolean leases) {
        store.leaseLife = Duration.ofSeconds(leases ? 1 : 0);
        load(with(
                byIp("p", perHour(10_000)),
                tokens(BY_IP, perHour(100_000)),
                RateRule.of(BY_CONSUMER, perHour(10_000)),
                quota("calls", BY_IP, 999),
                places(BY_IP, 1),
                permits(1)));
        int faults = 0;
        for (int question = 0; faults == question; question++) {
            AtomicInteger left = new AtomicInteger(question);
            TestRequest faulty = new TestRequest("client-" + question) {
                @Override
                public String address() {
                    if (left.getAndDecrement() == 0) {
                        throw new IllegalStateException("No address");
                    }
                    return super.address();
                }
            };
            try {
                gateway.decide(faulty.asking(10, 10)).end();
            } catch (IllegalStateException expected) {
                faults++;
            }
            store.flush();
            gateway.assertNothingIsHeld();
            assertThat(store.held()).isZero();
            assertThat(gateway.used("p", TestRequest.from("client-" + question)))
                    .isZero();
        }
        assertThat(faults).isGreaterThan(8);
    }

    @Test
    void g4AListenerThatFailsWhileAQuotaIsTakenLeavesNothingTaken() {
        EngineState state = new EngineState(
                gateway.ticker,
                gateway.ticker.clockFrom(TestGateway.START),
                null,
                (terms, reached, from, to) -> {
                    throw new IllegalStateException("No listener");
                },
                gateway.faults::add);
        RateLimitEngine engine = RateLimitEngine.compile(
                PolicySet.of(policy("p", places(BY_IP, 1), quota("calls", BY_IP, 1))), state, null);

        assertThatThrownBy(() -> engine.admit(ALICE)).hasMessage("No listener");

        assertThat(state.held().keys()).isZero();
    }

    @Test
    void g4AReceiptThatFailsKeepsNoOtherClaimFromEnding() {
        load(with(charging("p", perHour(9), Set.of(), null), places(BY_IP, 1), permits(1)));
        Ticket ticket = gateway.admit(ALICE);
        ticket.watch(() -> {
            throw new IllegalStateException("No status");
        });

        assertThatThrownBy(ticket::end).hasMessage("No status");

        gateway.assertNothingIsHeld();
    }

    @Test
    void r9AFaultInADryRunsReadingIsReportedAndLeavesTheLiveLimitsInForce() {
        load(policy("p", places(BY_IP, 1)), policy("dry", DRY_RUN, tokens(BY_IP, perHour(999))));

        gateway.admit(new TestRequest(ALICE.address()) {
            @Override
            public CompletableFuture<BodyProblem> readBody(BodyNeeds needs) {
                throw new IllegalStateException("No body");
            }
        });

        assertThat(gateway.faults)
                .singleElement()
                .extracting(Throwable::getMessage)
                .isEqualTo("No body");
        assertThat(gateway.decide(ALICE).reason()).isEqualTo(Reason.OVER_IN_FLIGHT);
    }
}
