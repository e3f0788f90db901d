package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.REQUIRE_CONSUMER;
import static io.github.headgate.core.admission.Policies.dry;
import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.BODY_USER;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.OK;
import static io.github.headgate.core.rate.Rules.TOKENS;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.forAll;
import static io.github.headgate.core.rate.Rules.paced;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;
import static io.github.headgate.core.rate.Rules.tokens;
import static io.github.headgate.core.rate.Rules.usage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.rate.KeyStanding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cases in which one feature has broken another. */
class FeaturesTogetherTest extends OnEachStore {

    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final RateRule TWO_A_SECOND = paced(BY_IP, Duration.ofMillis(500), Duration.ofSeconds(5));

    private List<Ticket> send(TestRequest request, int times) {
        return Stream.generate(() -> gateway.send(request)).limit(times).toList();
    }

    @Test
    void aClientThatHangsUpAsItsWaitBeginsHoldsUpNobody() {
        load(policy("p", TWO_A_SECOND));
        gateway.send(ALICE);
        TestRequest gone = new TestRequest(ALICE.address()) {
            @Override
            public void onWait() {
                throw new IllegalStateException("The channel is closed");
            }
        };
        assertThatThrownBy(() -> gateway.send(gone)).hasMessage("The channel is closed");
        gateway.end(gateway.send(ALICE));

        List<Ticket> later = send(ALICE, 5);
        pass(Duration.ofMillis(2500));

        assertThat(later).allMatch(Ticket::isAdmitted);
        gateway.assertNothingIsHeld();
    }

    @Test
    void thousandsThatLeaveWhileTheyWaitCauseNoFault() {
        define(
                policy("turn", paced(BY_IP, SECOND, Duration.ofHours(1))),
                policy("place", places(BY_IP, 1, Duration.ofHours(1))),
                policy("permit", permits(1, Duration.ofHours(1))));
        List<Ticket> tickets = new ArrayList<>();
        Stream.of("turn", "place", "permit").forEach(policy -> tickets.addAll(send(ALICE.to("orders", policy), 1000)));
        assertThat(gateway.state.held().waits()).isEqualTo(3 * 999);

        Collections.shuffle(tickets, new Random(1));
        tickets.forEach(gateway::end);

        gateway.assertNothingIsHeld();
    }

    @Test
    void aPlaceIsHeldPastTheResponsesHeadersAsAWebSocketNeeds() {
        load(policy("p", places(BY_IP, 3)));

        List<Ticket> sockets = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            sockets.add(gateway.decide(ALICE));
            sockets.get(i).reach(Milestone.RESPONSE);
        }

        assertThat(sockets).extracting(Ticket::isAdmitted).containsExactly(true, true, true, false, false);
        sockets.get(0).end();
        assertThat(gateway.passes(ALICE, 2)).isOne();
    }

    @Test
    void keysCannotBeGuessedForFreeBehindAForward() {
        define(byIp("guesses", perHour(3)), forAll("common", perHour(9)), policy("members", REQUIRE_CONSUMER));

        List<Reason> reasons = Stream.generate(() -> gateway.forward(
                                gateway.send(ALICE.to("front", "guesses", "common")), ALICE.to("back", "members"))
                        .reason())
                .limit(5)
                .toList();

        assertThat(reasons)
                .containsExactly(
                        Reason.NO_CONSUMER, Reason.NO_CONSUMER, Reason.NO_CONSUMER, Reason.OVER_RATE, Reason.OVER_RATE);
        assertThat(gateway.balance("common", ALICE).remaining()).isEqualTo(9);
    }

    @ParameterizedTest
    @CsvSource({"true, 3", "false, 5"})
    void aRefusalByAFallbackRefundsOnlyIfNoUpstreamWasTried(boolean tried, int admissions) {
        define(forAll("global", perHour(3)), forAll("fallback", perHour(1)));
        TestRequest fallback = ALICE.to("fallback", "fallback");
        gateway.admit(fallback);

        int admitted = 0;
        for (Ticket ticket = gateway.send(ALICE.to("orders", "global"));
                admitted < 5 && ticket.isAdmitted();
                ticket = gateway.send(ALICE.to("orders", "global"))) {
            admitted++;
            if (tried) {
                ticket.onTry();
            }
            assertThat(gateway.forward(ticket, fallback).reason()).isEqualTo(Reason.OVER_RATE);
        }

        assertThat(admitted).isEqualTo(admissions);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDryRunThatReadsBodiesChangesNoRefusal(boolean withDryRun) {
        Policy dryRun =
                withDryRun ? policy("dry", DRY_RUN, RateRule.of(List.of(BODY_USER), perHour(1))) : policy("none");
        load(with(byIp("p", perHour(2)), permits(1, SECOND)), dryRun);

        List<Ticket> tickets = send(ALICE, 3);
        pass(SECOND);

        assertThat(tickets).extracting(Ticket::reason).containsExactly(null, Reason.SHED, Reason.SHED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDryPolicySpendsTheTokensThatALiveOneWould(boolean dryRun) {
        Policy policy = policy("p", tokens(BY_IP, perHour(100_000)), RateRule.of(BY_IP, perMinute(1)));
        load(dryRun ? dry(policy) : policy);

        for (int call = 0; call < 4; call++) {
            gateway.serve(gateway.decide(ALICE.asking(4, 4000)), usage(4, 6));
        }

        assertThat(gateway.balance("p", ALICE).remaining()).isEqualTo(100_000 - 10);
    }

    @Test
    void anUploadThatStallsUnderADryRunIsNotWaitedForAndHoldsNothing() {
        load(policy("dry", DRY_RUN, tokens(BY_IP, perHour(1000)), places(BY_IP, 1)));
        CompletableFuture<RequestView.BodyProblem> stalled = new CompletableFuture<>();

        Ticket ticket = gateway.send(ALICE.asking(10, 10).sending(stalled));
        assertThat(ticket.isAdmitted()).isTrue();
        gateway.end(ticket);
        gateway.assertNothingIsHeld();

        stalled.completeExceptionally(new TimeoutException());
        pass(SECOND);
        gateway.assertNothingIsHeld();
        assertThat(gateway.policy("dry").counts()).isEqualTo(new Counts(1, 0, 0, 0));
    }

    @ParameterizedTest
    @CsvSource({"false, 1836", "true, 3600"})
    void aRefusalNamesARateLimitAndATokenBudgetAndGivesTheLongerWait(boolean asQuota, long seconds) {
        load(
                byIp("pace", new Window(1, Duration.ofSeconds(10))),
                policy("budget", asQuota ? quota("tokens", BY_IP, 100, 1, TOKENS) : tokens(BY_IP, perHour(100))));
        gateway.serve(gateway.admit(ALICE.asking(10, 10)), usage(10, 140));

        Rejection rejection = gateway.refusal(ALICE.asking(10, 10));

        assertThat(rejection.policies()).containsExactly("pace", "budget");
        assertThat(rejection.retryAfter()).hasSeconds(seconds);
    }

    @Test
    void aUsedUpQuotaRefusesAtOnceBesideARuleThatWouldWait() {
        Policy policy = policy(
                        "p", paced(BY_IP, Duration.ofMinutes(1), Duration.ofMinutes(2)), quota("calls", BY_IP, 1))
                .withStore(kind);
        TestGateway spender = kind == Store.REDIS ? new TestGateway(store.connectAnother()) : gateway;
        gateway.load(policy);
        spender.serve(spender.load(policy).admit(ALICE), OK);

        assertThat(gateway.send(ALICE).reason()).isEqualTo(Reason.OVER_QUOTA);
        assertThat(gateway.balance("p", ALICE).fullInNanos())
                .isEqualTo(Duration.ofMinutes(1).toNanos());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aForecastDuringAnOutageThatDeniesIsARefusal(boolean noticed) {
        define(byIp("rate", perHour(9)), policy("quota", quota("calls", BY_IP, 9)), policy("place", places(BY_IP, 9)));
        store.onFailure = RedisOptions.OnFailure.DENY;
        store.silent = true;
        store.reachable = !noticed;

        for (String policy : List.of("rate", "quota", "place")) {
            assertThat(gateway.forecast(ALICE.to("orders", policy)).reason())
                    .isEqualTo(kind == Store.REDIS ? Reason.STORE_UNREACHABLE : null);
        }
        assertThat(gateway.state.totals().byOutcome().values()).containsOnly(0L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void largeRequestsThatHangUpWhileTheyWaitAreDroppedAndBilledNothing(boolean forTurn) {
        Duration minute = Duration.ofMinutes(1);
        load(policy(
                "p",
                tokens(BY_IP, perHour(1_000_000)),
                quota("tokens", BY_IP, 1_000_000, 1, TOKENS),
                forTurn ? paced(BY_IP, SECOND, minute) : places(BY_IP, 1, minute)));
        Ticket running = gateway.send(ALICE.asking(1, 0));
        List<Ticket> waiting = send(ALICE.asking(50_000, 0), 3);
        assertThat(gateway.policy("p").state().waiting).hasValue(3);

        waiting.forEach(gateway::end);
        gateway.serve(running, usage(1, 0));

        assertThat(gateway.used("p", ALICE)).isOne();
        assertThat(gateway.balance("p", ALICE).remaining()).isEqualTo(1_000_000 - 1);
        gateway.assertNothingIsHeld();
    }

    @Test
    void ofManyClientsThatCloseAtOnceOnlyTheOneThatWasSentOnIsBilled() {
        load(policy("calls", quota("calls", BY_IP, 100)), policy("tokens", quota("tokens", BY_IP, 10_000, 1, TOKENS)));
        List<Ticket> tickets = send(ALICE.asking(12, 0), 50);
        tickets.forEach(ticket -> ticket.watch(usage(12, 0)));
        tickets.subList(0, 25).forEach(Ticket::onTry);
        tickets.get(0).onServed();

        tickets.forEach(gateway::end);

        assertThat(Stream.of("calls", "tokens").map(policy -> gateway.used(policy, ALICE)))
                .containsExactly(1L, 12L);
    }

    @Test
    void aCallThatReachesNoUpstreamPaysItsRateLimitButNoQuota() {
        load(with(byIp("p", perHour(9)), quota("calls", BY_IP, 9)));
        Ticket unrouted = gateway.admit(ALICE.at(Placement.UNROUTED));
        Ticket noInstance = gateway.admit(ALICE.loadBalanced());
        Ticket connectionRefused = gateway.admit(ALICE);
        connectionRefused.onTry();

        Stream.of(unrouted, noInstance, connectionRefused).forEach(ticket -> ticket.reach(Milestone.RESPONSE));

        assertThat(gateway.used("p", ALICE)).isZero();
        assertThat(gateway.balance("p", ALICE).remaining()).isEqualTo(6);
    }

    @Test
    void aShutdownRefusesAtOnceTheTurnsThatCannotComeAndOtherWaitsWhenItsTimeIsUp() {
        Duration minute = Duration.ofMinutes(1);
        define(
                policy("turn", paced(BY_IP, Duration.ofSeconds(2), minute), quota("calls", BY_IP, 9)),
                policy("place", places(BY_IP, 1, minute)),
                policy("permit", permits(1, minute)));
        List<Ticket> turns = send(ALICE.to("orders", "turn"), 5);
        List<Ticket> others = Stream.of("place", "permit")
                .map(policy -> send(ALICE.to("orders", policy), 2).get(1))
                .toList();

        gateway.state.drain(Duration.ofSeconds(5));
        pass(Duration.ZERO);
        assertThat(turns)
                .extracting(Ticket::reason)
                .containsExactly(null, null, null, Reason.STOPPING, Reason.STOPPING);
        assertThat(turns.get(4).pending()).isCompleted();
        assertThat(turns.get(4).findings().rejection()).isEqualTo(rejection(Reason.STOPPING, "turn", 1, 1));
        assertThat(gateway.send(ALICE.to("orders", "turn")).reason())
                .as("a latecomer")
                .isEqualTo(Reason.STOPPING);

        pass(Duration.ofSeconds(4));
        assertThat(turns.subList(0, 3)).allMatch(Ticket::isAdmitted);
        assertThat(others).noneMatch(Ticket::isRefused);
        pass(SECOND);
        assertThat(others).extracting(Ticket::reason).containsOnly(Reason.STOPPING);
        assertThat(gateway.used("turn", ALICE)).isEqualTo(3);
    }

    @Test
    void theKeysTableCountsEachRefusalForTokensOnce() {
        load(policy("p", tokens(BY_IP, perHour(100))));
        gateway.serve(gateway.admit(ALICE.asking(50, 50)), usage(50, 50));

        assertThat(gateway.passes(ALICE.asking(50, 50), 5)).isZero();

        assertThat(gateway.policy("p").keys().sample(service -> 1).get(0).standing())
                .extracting(KeyStanding::requests, KeyStanding::refused)
                .containsExactly(6L, 5L);
    }
}
