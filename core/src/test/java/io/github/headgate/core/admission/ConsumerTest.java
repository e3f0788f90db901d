package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.REQUIRE_CONSUMER;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.BY_CONSUMER;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.FOR_ALL;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.charging;
import static io.github.headgate.core.rate.Rules.forAll;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Finding a request's consumer, and requiring one. */
class ConsumerTest extends OnEachStore {

    private static final Policy PER_CONSUMER = Policy.of("p", RateRule.of(BY_CONSUMER, perMinute(2)));

    private final CompletableFuture<Void> lookUp = new CompletableFuture<>();
    private final TestRequest slowlyIdentified = ALICE.identifiedBy(lookUp);

    @Test
    void aRequestThatNeedsNoConsumerIsDecidedAtOnce() {
        load(byIp("p", perMinute(2)));

        Ticket ticket = gateway.engine.admit(slowlyIdentified);

        assertThat(ticket.pending()).isNull();
        assertThat(ticket.isAdmitted()).isTrue();
    }

    @Test
    void aConsumerThatIsAtHandNeedsNoWait() {
        load(PER_CONSUMER);
        lookUp.complete(null);

        Ticket ticket = gateway.engine.admit(slowlyIdentified);

        assertThat(ticket.pending()).isNull();
        assertThat(ticket.isAdmitted()).isTrue();
    }

    @Test
    void nothingIsSpentUntilTheConsumerIsKnown() {
        load(PER_CONSUMER);
        Ticket ticket = gateway.engine.admit(slowlyIdentified);
        assertThat(ticket.pending()).isNotDone();
        assertThat(gateway.balance("p", ALICE).remaining()).isEqualTo(2);

        lookUp.complete(null);

        assertThat(ticket.pending()).isCompleted();
        assertThat(ticket.isAdmitted()).isTrue();
        assertThat(gateway.policy("p").counts().allowed()).isOne();
    }

    @Test
    void aClientThatLeavesEndsTheLookUpAndSpendsNothing() {
        load(PER_CONSUMER);
        Ticket ticket = gateway.engine.admit(slowlyIdentified);

        ticket.end();

        assertThat(lookUp).isCancelled();
        assertThat(ticket.isAdmitted() || ticket.isRefused()).isFalse();
        assertThat(gateway.policy("p").counts().allowed()).isZero();
        gateway.assertNothingIsHeld();
    }

    @Test
    void aFailedLookUpIsAFaultAndNotARefusal() {
        load(PER_CONSUMER);
        lookUp.completeExceptionally(new IllegalStateException("broken"));

        Ticket ticket = gateway.engine.admit(slowlyIdentified);

        assertThatThrownBy(ticket.pending()::join).cause().hasMessage("broken");
        assertThat(ticket.isRefused()).isFalse();
        assertThat(ticket.isEnded()).isTrue();
    }

    @Test
    void aKeyFromAResolverIsWaitedFor() {
        Selector tenant = new Selector(Selector.Kind.RESOLVER, "tenant");
        load(policy("p", RateRule.of(List.of(tenant), perHour(1))));
        List<Set<Selector>> asked = new ArrayList<>();
        Ticket ticket = gateway.engine.admit(new TestRequest("192.0.2.1") {
            @Override
            public CompletableFuture<?> resolve(Set<Selector> resolvers) {
                asked.add(resolvers);
                return lookUp;
            }
        });
        assertThat(ticket.isAdmitted()).isFalse();

        lookUp.complete(null);

        assertThat(ticket.isAdmitted()).isTrue();
        assertThat(asked).containsExactly(Set.of(tenant));
    }

    @Test
    void aRequestWithNoConsumerIsRefusedAndPaysTheLimitOfItsAddressAlone() {
        load(policy("p", REQUIRE_CONSUMER, RateRule.of(BY_IP, perMinute(2))), forAll("common", perMinute(9)));

        List<Ticket> tickets =
                Stream.generate(() -> gateway.decide(ALICE)).limit(3).toList();

        assertThat(tickets)
                .extracting(Ticket::reason)
                .containsExactly(Reason.NO_CONSUMER, Reason.NO_CONSUMER, Reason.OVER_RATE);
        assertThat(tickets.get(2).findings().rejection().limit()).isEqualTo(2);
        assertThat(gateway.balance("common", ALICE).remaining()).isEqualTo(9);
    }

    @Test
    void aRuleThatCharges401sIsChargedForAMissingConsumer() {
        load(with(charging("p", perHour(2), Set.of(401), null), REQUIRE_CONSUMER));

        assertThat(Stream.generate(() -> gateway.decide(ALICE).reason()).limit(3))
                .containsExactly(Reason.NO_CONSUMER, Reason.NO_CONSUMER, Reason.OVER_RATE);
    }

    @Test
    void r9ADryRunThatRequiresAConsumerPaysTheLimitOfItsAddressAlone() {
        load(policy(
                "dry",
                DRY_RUN,
                REQUIRE_CONSUMER,
                RateRule.of(BY_IP, perMinute(2)),
                RateRule.of(FOR_ALL, perMinute(9))));

        assertThat(gateway.passes(ALICE, 3)).isEqualTo(3);

        assertThat(gateway.policy("dry").keys().of(ALICE, 1))
                .extracting(report -> report.standing().windows().get(0).remaining())
                .containsExactly(0L, 9L);
        assertThat(gateway.policy("dry").counts()).isEqualTo(new Counts(0, 0, 0, 3));
    }

    @Test
    void withTheDirectoryAwayARequestIsShedAndPaysNothing() {
        load(policy("p", REQUIRE_CONSUMER, RateRule.of(BY_IP, perMinute(2))));
        TestRequest unknown = new TestRequest("192.0.2.1") {
            @Override
            public boolean isLookupFailed() {
                return true;
            }
        };

        assertThat(gateway.refusal(unknown)).isEqualTo(rejection(Reason.DIRECTORY_UNREACHABLE, "p", 0, 1));
        assertThat(gateway.policy("p").counts()).isEqualTo(new Counts(0, 0, 1, 0));
        assertThat(gateway.balance("p", ALICE).remaining()).isEqualTo(2);
    }

    @Test
    void aRequestThatUsesNoUpstreamMeetsOnlyRateLimits() {
        load(policy(
                "p", REQUIRE_CONSUMER, RateRule.of(BY_IP, perMinute(4)), quota("calls", BY_IP, 1), places(BY_IP, 1)));
        TestRequest readsUsage = ALICE.inOrderTo(RequestView.Purpose.READ_USAGE);

        assertThat(gateway.decide(readsUsage).reason()).isEqualTo(Reason.NO_CONSUMER);
        assertThat(gateway.passes(readsUsage.as("acme"), 2)).isEqualTo(2);
        assertThat(gateway.passes(ALICE.inOrderTo(RequestView.Purpose.ANSWERED), 2))
                .isOne();
        assertThat(gateway.used("p", ALICE)).isZero();
    }
}
