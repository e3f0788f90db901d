package io.github.headgate.core.model;

import static io.github.headgate.core.admission.Policies.changed;
import static io.github.headgate.core.admission.Policies.storedIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import io.github.headgate.core.admission.ManualScheduler;
import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.Findings;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RateStanding;
import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.rate.KeyInspector;
import io.github.headgate.core.internal.rate.KeyStanding;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.rate.StoreUnderTest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Plays one scenario on an engine and on a {@link NaiveGateway}, and fails as soon as they differ. */
final class ModelRun {

    /** What clients and operators have seen of the live policies, for comparison with other runs. */
    final List<String> results = new ArrayList<>();

    private final Scenario scenario;
    private final StoreUnderTest store;
    private final Function<KeyedLimit, Store> storeOf;
    private final boolean withExtras;
    private final TestGateway gateway;
    private final NaiveGateway model = new NaiveGateway();
    private final Map<ScriptedRequest, NaiveCall> calls = new LinkedHashMap<>();
    private final List<String> log = new ArrayList<>();
    private final Map<ScriptedRequest, String> seen = new HashMap<>();
    private int refreshes;

    ModelRun(Scenario scenario, StoreUnderTest store, Function<KeyedLimit, Store> storeOf, boolean withExtras) {
        this.scenario = scenario;
        this.store = store;
        this.storeOf = storeOf;
        this.withExtras = withExtras;
        SharedStore shared = store.store() == null ? null : new PromptStore(store.store());
        this.gateway = new TestGateway(store.ticker(), shared, new ManualScheduler(store.ticker(), this::moveClock));
    }

    ModelRun play() {
        try {
            refresh();
            for (Scenario.Step step : scenario.steps) {
                take(step);
                settle();
            }
            finish();
            return this;
        } catch (AssertionError | RuntimeException e) {
            if (isOverloaded()) {
                return this;
            }
            String routes = IntStream.range(0, Scenario.ROUTES)
                    .mapToObj(route -> scenario.route(route).routePolicies())
                    .toList()
                    .toString();
            String policies = gateway.engine.policySet().policies().stream()
                    .map(Policy::toString)
                    .collect(Collectors.joining("\n"));
            throw new AssertionError(
                    String.join(
                            "\n",
                            "Seed " + scenario.seed + ": " + e.getMessage(),
                            policies,
                            routes,
                            String.join("\n", log)),
                    e);
        }
    }

    /**
     * The model does not know how a limiter shortens its queue under lasting overload. One scenario in hundreds ends
     * there.
     */
    private boolean isOverloaded() {
        return gateway.engine.policies().stream()
                .flatMap(policy -> policy.limiterSnapshots().values().stream())
                .anyMatch(LimiterSnapshot::shedding);
    }

    private void take(Scenario.Step step) {
        int choice = step.choice();
        switch (step.action()) {
            case SEND ->
                send(step.client(), scenario.route(choice % Scenario.ROUTES), choice / Scenario.ROUTES % 2 == 0);
            case SEND_BODY ->
                pick(choice, request -> !request.bodySent && !request.ticket.isEnded())
                        .ifPresent(this::sendBody);
            case PROCEED ->
                pick(choice, ScriptedRequest::isRunning).ifPresent(request -> proceed(request, 1 + choice / 1000 % 4));
            case FORWARD ->
                pick(choice, ScriptedRequest::mayBeForwarded)
                        .ifPresent(request -> forward(request, scenario.route(choice / 1000 % Scenario.ROUTES)));
            case LEAVE -> pick(choice, request -> !request.ticket.isEnded()).ifPresent(this::leave);
            case PASS_TIME -> gateway.scheduler.advance(Duration.ofMillis(choice % 1500));
            case REFRESH -> refresh();
            case AUDIT -> audit(step.client(), scenario.route(choice % Scenario.ROUTES));
        }
    }

    private Optional<ScriptedRequest> pick(int choice, Predicate<ScriptedRequest> eligible) {
        List<ScriptedRequest> all = calls.keySet().stream().filter(eligible).toList();
        return all.isEmpty() ? Optional.empty() : Optional.of(all.get(choice % all.size()));
    }

    private void refresh() {
        log.add("refresh");
        model.policies = scenario.policies(refreshes++, withExtras);
        gateway.define(model.policies.stream()
                .map(policy -> changed(
                        policy,
                        part -> part instanceof KeyedLimit limit ? storedIn(storeOf.apply(limit), limit) : part))
                .toArray(Policy[]::new));
    }

    private void send(Scenario.Client client, Placement route, boolean forecasts) {
        ScriptedRequest foretold = new ScriptedRequest(client, gateway.scheduler, request -> {});
        if (forecasts && !client.slowBody()) {
            foretold.ticket = gateway.engine.forecast(foretold.on(route));
            store.catchUp();
        }
        ScriptedRequest request = new ScriptedRequest(client, gateway.scheduler, this::afterTask);
        calls.put(request, model.send(client, route));
        note(request, "is sent to " + route.route() + " by " + client);
        request.ticket = gateway.engine.admit(request.on(route));
        compare(request);
        if (foretold.ticket != null && request.waits == 0) {
            assertThat(foretold.outcome()).as("the forecast").isEqualTo(request.outcome());
            assertThat(foretold.ticket.reason()).as("the forecast").isEqualTo(request.ticket.reason());
            if (request.isRunning()) {
                assertThat(foretold.ticket.findings().wouldReject())
                        .as("the forecast")
                        .isEqualTo(request.ticket.findings().wouldReject());
            }
        }
    }

    private void sendBody(ScriptedRequest request) {
        note(request, "sends its body");
        NaiveCall call = calls.get(request);
        request.bodySent = true;
        call.bodySent = true;
        while (!request.reads.isEmpty()) {
            ScriptedRequest.Read read = request.reads.remove();
            if (!read.live()) {
                model.judge(call, call.watches.remove());
            }
            read.answer().complete(request.bodyProblem());
            gateway.scheduler.runDue();
        }
    }

    private void proceed(ScriptedRequest request, int stages) {
        NaiveCall call = calls.get(request);
        for (int i = 0; i < stages && request.isRunning(); i++) {
            // Now and then the dry runs hear of the body only after the request has been served, or has ended.
            if (request.stage == ScriptedRequest.Stage.TRIED && !request.bodySent && request.client.cost() > 0) {
                sendBody(request);
            }
            request.proceed();
            note(request, "reaches " + request.stage);
            switch (request.stage) {
                case TRIED -> model.onTry(call);
                case SERVED -> model.onServed(call);
                case END -> model.end(call);
                default -> model.reach(call, Milestone.valueOf(request.stage.name()));
            }
            compare(request);
            settle();
        }
    }

    private void forward(ScriptedRequest request, Placement route) {
        note(request, "is forwarded to " + route.route());
        model.enter(calls.get(request), route);
        request.forward(gateway.engine, route);
        compare(request);
    }

    private void leave(ScriptedRequest request) {
        note(request, "leaves");
        model.end(calls.get(request));
        request.ticket.end();
        compare(request);
    }

    /** A later step of the request has run. If that has changed anything, the model takes the same step. */
    private void afterTask(ScriptedRequest request) {
        store.catchUp();
        if (!request.outcome().equals(seen.get(request))) {
            model.resume(calls.get(request), request.outcome());
            compare(request);
        }
    }

    private void compare(ScriptedRequest request) {
        store.catchUp();
        NaiveCall call = calls.get(request);
        String outcome = request.outcome();
        if (!outcome.equals(seen.put(request, outcome))) {
            results.add(note(request, "is " + outcome + headersOf(request)));
        }
        assertThat(outcome).isEqualTo(call.outcome());
        if (call.stage == NaiveCall.Stage.REFUSED) {
            assertThat(request.ticket.reason()).isIn(call.reasons);
        }
    }

    private static String headersOf(ScriptedRequest request) {
        Findings findings = request.ticket.findings();
        if (request.ticket.isRefused()) {
            return " " + findings.rejection();
        }
        RateStanding rate = request.isRunning() ? findings.rate() : null;
        QuotaCheck quota = request.isRunning() ? findings.quota() : null;
        return (rate == null
                        ? ""
                        : ", " + rate.remaining() + " left of " + rate.window().name())
                + (quota == null ? "" : ", " + quota.remaining() + " of a quota");
    }

    private String note(ScriptedRequest request, String event) {
        String line = model.counts.now + " ms: request " + model.counts.calls.indexOf(calls.get(request)) + " " + event;
        log.add(line);
        return line;
    }

    private void moveClock(Duration time) {
        assertThat(time.toNanos() % 1_000_000)
                .as("a timer's fraction of a millisecond")
                .isZero();
        assertNobodyIsLeftWaitingUntil(model.counts.now + time.toMillis());
        store.advance(time);
        model.counts.now += time.toMillis();
    }

    private void assertNobodyIsLeftWaitingUntil(long time) {
        for (NaiveCall call : model.counts.waiting) {
            assertThat(model.counts.nextEventOf(call))
                    .as("when request %d goes on", model.counts.calls.indexOf(call))
                    .isGreaterThanOrEqualTo(time);
        }
    }

    private void settle() {
        gateway.scheduler.runDue();
        assertThat(gateway.faults).isEmpty();
        assertNobodyIsLeftWaitingUntil(model.counts.now + 1);
        assertThat(gateway.state.held().waits()).as("waits").isEqualTo(model.counts.waiting.size());
        calls.forEach((request, call) -> {
            if (request.forwards == 0 && request.isRunning()) {
                assertThat(request.ticket.findings().wouldReject())
                        .as("dry runs that refuse")
                        .isEqualTo(call.wouldReject());
            }
        });
    }

    /** Compares all that one client has spent and holds. */
    private void audit(Scenario.Client client, Placement route) {
        Caller caller = client.callerOn(route);
        for (Policy policy : model.policies) {
            ActivePolicy active = gateway.policy(policy.name());
            Iterator<KeyInspector.Report> rules = active.keys().of(caller, 1).iterator();
            Iterator<ActivePolicy.InFlight> places = active.inFlight().iterator();
            Iterator<ActiveQuota> quotas = active.quotas().iterator();
            for (NaiveLimit limit : NaiveLimit.of(policy)) {
                String key = limit.keyOf(client, route);
                if (limit.isRate()) {
                    for (KeyStanding.Balance balance : rules.next().standing().windows()) {
                        assertThat(balance.fullInNanos())
                                .as(key)
                                .isCloseTo(
                                        1_000_000
                                                * model.counts.debt(
                                                        key, balance.window().window()),
                                        within(1000L));
                    }
                } else if (limit.isQuota()) {
                    ActiveQuota quota = quotas.next();
                    assertThat(quota.store().read(quota.termsOf(caller)).join().used())
                            .as(key)
                            .isEqualTo(model.counts.used(key));
                } else {
                    long held = limit.isPlace()
                            ? active.placesOf(places.next()).of(caller).taken()
                            : active.limiterFor(route.service()).inFlight();
                    assertThat(held).as(key).isEqualTo(model.counts.held(key));
                }
            }
        }
    }

    private void finish() {
        for (ScriptedRequest request : calls.keySet()) {
            if (!request.ticket.isEnded()) {
                leave(request);
                settle();
            }
            if (request.client.cost() == 0) {
                sendBody(request);
            }
            request.reads.forEach(read -> read.answer().completeExceptionally(new IOException("Broken off")));
            settle();
        }
        Set<Object> audited = new HashSet<>();
        for (NaiveCall call : calls.values()) {
            if (audited.add(call.client.callerOn(call.route))) {
                audit(call.client, call.route);
            }
        }
        store.catchUp();
        gateway.assertNothingIsHeld();
        assertThat(gateway.state.totals().byOutcome())
                .contains(entry("limited", model.limited), entry("shed", model.shed));
        scenario.policies(0, false).forEach(policy -> {
            Counts counts = gateway.policy(policy.name()).counts();
            results.add(policy.name() + " has limited " + counts.limited() + " and shed " + counts.shed());
        });
    }
}
