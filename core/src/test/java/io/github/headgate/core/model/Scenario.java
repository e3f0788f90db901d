package io.github.headgate.core.model;

import static io.github.headgate.core.admission.Policies.DRY_RUN;
import static io.github.headgate.core.admission.Policies.REQUIRE_CONSUMER;
import static io.github.headgate.core.admission.Policies.changed;
import static io.github.headgate.core.admission.Policies.dry;
import static io.github.headgate.core.admission.Policies.limiter;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.rate.Rules.BODY_USER;
import static io.github.headgate.core.rate.Rules.BY_CONSUMER;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.FOR_ALL;
import static io.github.headgate.core.rate.Rules.TOKENS;

import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.InFlightOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.rate.Rules;
import io.github.headgate.core.rate.TestCaller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The policies, routes and events that one seed draws. Every time in it is a whole number of milliseconds. */
final class Scenario {

    static final int ROUTES = 3;

    private static final int STEPS = 120;
    private static final List<List<Selector>> SELECTORS =
            List.of(BY_IP, BY_IP, BY_CONSUMER, FOR_ALL, List.of(Selector.ROUTE), List.of(BODY_USER));

    enum Action {
        SEND,
        SEND_BODY,
        /** An admitted request reaches its next stage. */
        PROCEED,
        FORWARD,
        LEAVE,
        PASS_TIME,
        REFRESH,
        AUDIT
    }

    /** @param choice picks the request, the route or the time, as the action needs */
    record Step(Action action, int choice, Client client) {}

    /**
     * A request, and what its upstream will answer.
     *
     * @param consumer null if it has none
     * @param cost in the response's header
     */
    record Client(
            String address,
            String consumer,
            String user,
            long prompt,
            long declared,
            boolean slowBody,
            boolean badBody,
            int status,
            long cost,
            long output) {

        Receipt receipt() {
            return Rules.receipt(status, cost, prompt, output);
        }

        /** With its body read. */
        TestCaller callerOn(Placement route) {
            TestCaller caller = TestCaller.at(address).with(BODY_USER, user).with(Selector.ROUTE, route.route());
            return consumer == null ? caller : caller.with(Selector.CREDENTIAL, consumer);
        }
    }

    final long seed;
    final List<Step> steps;

    private final Random random;
    private final List<Policy> policies = new ArrayList<>();

    /** Dry runs that a run may have on top. They share no quota's name with the other policies. */
    private final List<Policy> extras = new ArrayList<>();

    private final List<List<String>> routePolicies = new ArrayList<>();

    Scenario(long seed) {
        this.seed = seed;
        // Neighbouring seeds would draw alike at first.
        random = new Random(new SplittableRandom(seed).nextLong());
        QuotaOptions common = quota("calls", pick(SELECTORS.subList(0, 4)), 1, 1 + random.nextInt(2), null);
        for (int i = 2 + random.nextInt(3); i > 0; i--) {
            policies.add(drawPolicy("p" + i, oneIn(6), common));
        }
        for (int i = 1 + random.nextInt(2); i > 0; i--) {
            extras.add(drawPolicy("extra" + i, true, null));
        }
        for (int route = 0; route < ROUTES; route++) {
            List<String> names = new ArrayList<>(policies(0, true).stream()
                    .map(Policy::name)
                    .filter(name -> !oneIn(3))
                    .toList());
            Collections.shuffle(names, random);
            routePolicies.add(names);
        }
        steps = Stream.generate(this::drawStep).limit(STEPS).toList();
    }

    /** Two of the routes lead to one service. */
    Placement route(int number) {
        return new Placement("r" + number, routePolicies.get(number), "s" + number % 2, List.of());
    }

    /** As they are after so many refreshes, which change the sizes of quotas and places, and which policies run dry. */
    List<Policy> policies(int refreshes, boolean withExtras) {
        Random changes = new Random(seed * 1000 + refreshes);
        Stream<Policy> own = policies.stream().map(policy -> refreshes == 0 ? policy : refreshed(policy, changes));
        return Stream.concat(own, withExtras ? extras.stream() : Stream.empty()).toList();
    }

    private static Policy refreshed(Policy policy, Random changes) {
        Policy resized = changed(policy, part -> {
            if (part instanceof QuotaOptions quota) {
                return resized(quota, quota.limit() * (2 + changes.nextInt(4)) / 3);
            }
            return part instanceof InFlightOptions places
                    ? places(places.selectors(), 1 + changes.nextInt(3), places.maxWait())
                    : part;
        });
        boolean flips = changes.nextInt(4) == 0 && policy.keyedLimits().noneMatch(NaiveLimit::needsBody);
        if (!flips) {
            return resized;
        }
        return policy.dryRun() ? changed(resized, part -> part.equals(DRY_RUN) ? Conditions.NONE : part) : dry(resized);
    }

    private static QuotaOptions resized(QuotaOptions quota, long limit) {
        return quota(quota.name(), quota.selectors(), limit, quota.cost(), quota.charge());
    }

    private Policy drawPolicy(String name, boolean dryRun, QuotaOptions common) {
        List<Object> parts = new ArrayList<>(dryRun ? List.of(DRY_RUN) : List.of());
        for (int i = 1 + random.nextInt(3); i > 0; i--) {
            parts.add(
                    switch (random.nextInt(12)) {
                        case 0, 1 ->
                            new RateRule(
                                    pick(SELECTORS),
                                    oneIn(3) ? List.of(drawWindow(), drawWindow()) : List.of(drawWindow()),
                                    oneIn(4) ? 2 : 1,
                                    null,
                                    Duration.ZERO,
                                    Store.LOCAL);
                        case 2, 3 ->
                            new RateRule(
                                    pick(SELECTORS),
                                    List.of(new Window(1, millis(200, 1500), 1 + random.nextInt(2))),
                                    1,
                                    null,
                                    millis(300, 4000),
                                    Store.LOCAL);
                        case 4 ->
                            new RateRule(
                                    pick(SELECTORS), List.of(drawWindow()), 1, drawCharge(), drawWait(), Store.LOCAL);
                        case 5 ->
                            new RateRule(
                                    pick(SELECTORS),
                                    List.of(new Window(1, millis(10, 80), 60 + random.nextInt(200))),
                                    1,
                                    TOKENS,
                                    drawWait(),
                                    Store.LOCAL);
                        case 6 ->
                            common == null || i > 1
                                    ? quota(
                                            name + "-" + i,
                                            pick(SELECTORS),
                                            3 + random.nextInt(20),
                                            1,
                                            oneIn(2) ? drawCharge() : null)
                                    : resized(common, 4 + random.nextInt(20));
                        case 7 -> quota(name + "-" + i, pick(SELECTORS), 60 + random.nextInt(900), 1, TOKENS);
                        case 8, 9 ->
                            places(
                                    pick(SELECTORS),
                                    1 + random.nextInt(3),
                                    oneIn(4) ? Duration.ZERO : millis(300, 4000));
                        case 10 ->
                            limiter(
                                    Algorithm.FIXED,
                                    1 + random.nextInt(3),
                                    pick(List.of(ReleaseOn.values())),
                                    null,
                                    List.of(),
                                    oneIn(3) ? null : millis(300, 4000),
                                    false);
                        default ->
                            oneIn(2) || common == null || i > 1
                                    ? REQUIRE_CONSUMER
                                    : resized(common, 4 + random.nextInt(20));
                    });
        }
        return policy(name, parts.toArray());
    }

    private Window drawWindow() {
        return new Window(1, millis(300, 9000), 2 + random.nextInt(6));
    }

    private Charge drawCharge() {
        return new Charge(pick(List.of(Set.of(), Set.of(200), Set.of(401, 500))), oneIn(2) ? "x-cost" : null, null);
    }

    private Duration drawWait() {
        return oneIn(2) ? Duration.ZERO : millis(300, 4000);
    }

    private Step drawStep() {
        int draw = random.nextInt(100);
        Action action = pick(List.of(Action.REFRESH, Action.AUDIT));
        int[] shares = {28, 8, 32, 8, 7, 14};
        for (int i = 0; i < shares.length && draw >= 0; i++) {
            draw -= shares[i];
            action = draw < 0 ? Action.values()[i] : action;
        }
        return new Step(action, random.nextInt(1_000_000), drawClient());
    }

    private Client drawClient() {
        return new Client(
                "192.0.2." + random.nextInt(2),
                oneIn(5) ? null : "c" + random.nextInt(2),
                "u" + random.nextInt(2),
                oneIn(20) ? 400 : 1 + random.nextInt(40),
                random.nextInt(60),
                oneIn(3),
                oneIn(10),
                oneIn(4) ? 500 : 200,
                random.nextInt(4),
                random.nextInt(70));
    }

    private Duration millis(int least, int most) {
        return Duration.ofMillis(random.nextInt(least, most));
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
