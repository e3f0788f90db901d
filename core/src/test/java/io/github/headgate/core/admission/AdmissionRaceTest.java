package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.inFlight;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;

import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.RateLimitEngine;
import io.github.headgate.core.rate.Terms;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Test;

/** Racing checks, evictions and reloads. Each nested class holds the operations that may race. */
public class AdmissionRaceTest {

    @Test
    void r6RacingChecksNeitherOverAdmitNorDeadlock() {
        LincheckRunner.check(
                Checks.class,
                "ownThenAll 0 > ownThenAll 0 | allThenOwn 0 > allThenOwn 1",
                "own 0 > own 0 | own 0 >",
                "own 0 > own 0 | allThenOwn 0 > ownThenAll 1",
                "own 0, own 0 > own 0 | reset 0 > own 0");
    }

    @Test
    void r11RacingNewcomersKeepTheCapAndFreeNobody() {
        LincheckRunner.check(
                Evictions.class, "> check 1 | check 2 > check 1", "check 1 > check 3 | check 1, sweep > check 1");
    }

    @Test
    void g2AReloadLosesNoSpend() {
        LincheckRunner.check(Reloads.class, "> check | reload > check", "check > checkAmongOthers | reload > check");
    }

    @Test
    void c2NoPermitIsLostOrReleasedTwice() {
        LincheckRunner.check(
                PermitsInFlight.class,
                "> admit 0 | admit 1 >",
                "admit 1 > endFirst | endFirst >",
                "> admit 1, endFirst | reload >");
    }

    /** Two policies, met in either order or alone. */
    @Param(name = "client", gen = IntGen.class, conf = "0:1")
    public static class Checks {

        private final RateLimitEngine engine = RateLimitEngine.compile(
                PolicySet.of(byIp("own", perHour(2)), Policy.of("all", RateRule.of(List.of(), perHour(3)))),
                new ManualTicker(),
                null);

        @Operation
        public String ownThenAll(@Param(name = "client") int client) {
            return answer(engine.check(List.of("own", "all"), client(client)));
        }

        @Operation
        public String allThenOwn(@Param(name = "client") int client) {
            return answer(engine.check(List.of("all", "own"), client(client)));
        }

        @Operation
        public String own(@Param(name = "client") int client) {
            return answer(engine.check(List.of("own"), client(client)));
        }

        @Operation
        public int reset(@Param(name = "client") int client) {
            return engine.budgets("own").reset(client(client));
        }
    }

    /** Four clients in two segments, and room for two of them. The first is throttled from the start. */
    @Param(name = "client", gen = IntGen.class, conf = "0:3")
    public static class Evictions {

        private static final List<String> P = List.of("p");

        private final RateLimitEngine engine;

        public Evictions() {
            ManualTicker ticker = new ManualTicker();
            PolicySet set = PolicySet.of(byIp("p", perHour(2)));
            RateLimitEngine twoSegments = RateLimitEngine.compile(set.withMaxKeys(512), ticker, null);
            engine = RateLimitEngine.compile(set.withMaxKeys(2), ticker, twoSegments);
            check(0);
            check(0);
        }

        @Operation
        public final String check(@Param(name = "client") int client) {
            return answer(engine.check(P, client(client)));
        }

        @Operation
        public void sweep() {
            engine.sweep();
        }

        @Validate
        public void theCapHoldsAndNobodyIsFreed() {
            require(engine.liveKeys() <= 2, "The cap is exceeded");
            require(engine.peek(P, client(0), Terms.PLAIN) instanceof Evaluation.Limited, "A throttled key is free");
        }
    }

    /** A rule whose quota and layout change, while requests still run on the generation before. */
    public static class Reloads {

        private static final PolicySet NARROW = PolicySet.of(byIp("p", perHour(2)));
        private static final PolicySet WIDE = PolicySet.of(byIp("p", perMinute(9), perHour(3)));

        private final ManualTicker ticker = new ManualTicker();
        private volatile RateLimitEngine engine = RateLimitEngine.compile(NARROW, ticker, null);
        private boolean wide;

        @Operation
        public String check() {
            return answer(engine.check(List.of("p"), client(0)));
        }

        @Operation
        public String checkAmongOthers() {
            return answer(engine.check(List.of("p", "other"), client(0)));
        }

        @Operation
        public synchronized void reload() {
            wide = !wide;
            engine = RateLimitEngine.compile(wide ? WIDE : NARROW, ticker, engine);
        }
    }

    /** A rate limit and two concurrency limits. One request is running from the start, and may end many times. */
    @Param(name = "client", gen = IntGen.class, conf = "0:1")
    public static class PermitsInFlight {

        private static final PolicySet SET = PolicySet.of(
                byIp("wide", perHour(2)).with(inFlight(9)), Policy.of("narrow").with(inFlight(2)));

        private final ManualTicker ticker = new ManualTicker();
        private final AtomicInteger admitted = new AtomicInteger();
        private volatile Generation generation = Generation.compile(SET, ticker, null);
        private volatile boolean firstEnded;
        private final Passage first = ((Decision.Admitted) decide(0)).passage();

        @Operation
        public String admit(@Param(name = "client") int client) {
            Decision decision = decide(client);
            if (decision instanceof Decision.Admitted passing) {
                admitted.incrementAndGet();
                return answer(passing.budget());
            }
            return decision instanceof Decision.Shed ? "shed" : "limited";
        }

        @Operation
        public void endFirst() {
            first.close();
            firstEnded = true;
        }

        @Operation
        public synchronized void reload() {
            generation = Generation.compile(SET, ticker, generation);
        }

        @Validate
        public void everyPermitBelongsToARunningRequest() {
            int running = admitted.get() + (firstEnded ? 0 : 1);
            require(running <= 2, "The limit is exceeded");
            for (PolicyHandle policy : generation.policies()) {
                require(policy.limiter("orders").inFlight() == running, "A permit is lost or was released twice");
            }
        }

        private Decision decide(int client) {
            Generation current = generation;
            return current.admit(
                    current.select(current.attachedTo(TestGateway.ANYWHERE), client(client)), client(client));
        }
    }

    /** The fingerprints are secret, so the clients are searched for: by turns in either half of a table. */
    private static final List<TestRequest> CLIENTS = IntStream.range(0, 4)
            .mapToObj(client -> IntStream.iterate(client, i -> i + 4)
                    .mapToObj(i -> TestRequest.from("client-" + i))
                    .filter(request -> KeyHasher.fingerprint(BY_IP, request) >>> 63 == client % 2)
                    .findFirst()
                    .orElseThrow())
            .toList();

    private static TestRequest client(int number) {
        return CLIENTS.get(number);
    }

    private static String answer(Evaluation evaluation) {
        return evaluation instanceof Evaluation.Admitted admitted
                ? admitted.remaining() + " left"
                : "wait " + ((Evaluation.Limited) evaluation).waitNanos();
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}
