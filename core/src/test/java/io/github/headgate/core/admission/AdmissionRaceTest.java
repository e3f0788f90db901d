package io.github.headgate.core.admission;

import static io.github.headgate.core.admission.Policies.permits;
import static io.github.headgate.core.admission.Policies.places;
import static io.github.headgate.core.admission.Policies.policy;
import static io.github.headgate.core.admission.Policies.quota;
import static io.github.headgate.core.admission.Policies.with;
import static io.github.headgate.core.rate.Rules.BY_IP;
import static io.github.headgate.core.rate.Rules.FOR_ALL;
import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.forAll;
import static io.github.headgate.core.rate.Rules.perHour;
import static io.github.headgate.core.rate.Rules.perMinute;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.RateStanding;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.table.KeyHasher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Racing checks, evictions and reloads. Each nested class holds the operations that may race. */
@Tag("slow")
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

    @Test
    void racingRequestsGetExactlyThePlacesAndTheQuota() {
        LincheckRunner.check(PlacesAndQuotas.class, "> admit 0 | admit 1 > admit 1", "admit 1 > admit 0 | admit 1 >");
    }

    @Test
    void aRequestThatLeavesAsItIsWokenLeavesNothingBehind() {
        LincheckRunner.check(
                Wakings.class, "start > endFirst | endWaiter >", "start, endFirst > runTasks | endWaiter >");
    }

    /**
     * A rate limit, two places for each client, and a quota of three for all. The first client has one request running.
     */
    @Param(name = "client", gen = IntGen.class, conf = "0:1")
    public static class PlacesAndQuotas {

        private final TestGateway gateway =
                new TestGateway().load(with(byIp("p", perHour(9)), places(BY_IP, 2), quota("calls", FOR_ALL, 3)));

        public PlacesAndQuotas() {
            admit(0);
        }

        @Operation
        public final String admit(@Param(name = "client") int client) {
            Ticket ticket = gateway.decide(client(client));
            return answer(ticket) + ", " + ticket.findings().quota().remaining() + " of the quota";
        }
    }

    /** One request has the only place, and another waits for it. Its scheduler's tasks race with both their ends. */
    public static class Wakings {

        private final TestGateway gateway = new TestGateway()
                .load(policy("p", places(BY_IP, 1, Duration.ofSeconds(1)), permits(1), quota("calls", BY_IP, 9)));
        private Ticket first;
        private Ticket waiter;

        /** Not in the constructor, since objects have other hash codes there than while Lincheck watches. */
        @Operation
        public synchronized void start() {
            if (first == null) {
                first = gateway.send(client(0));
                waiter = gateway.send(client(0));
            }
        }

        @Operation
        public void endFirst() {
            start();
            first.end();
        }

        @Operation
        public void endWaiter() {
            start();
            waiter.end();
        }

        @Operation
        public void runTasks() {
            gateway.scheduler.runDue();
        }

        @Validate
        public void onlyRunningRequestsHoldAnything() {
            start();
            int running = (first.isEnded() ? 0 : 1) + (waiter.isAdmitted() && !waiter.isEnded() ? 1 : 0);
            require(
                    gateway.inFlight("p") == running && gateway.used("p", client(0)) == running,
                    "A permit or a count is lost");
            require(
                    gateway.state.held().waits() == (waiter.isEnded() || waiter.isAdmitted() ? 0 : 1),
                    "A wait is lost");
            require(
                    !first.isEnded()
                            || !waiter.isEnded()
                            || gateway.state.held().keys() == 0,
                    "A place is lost");
        }
    }

    /** Two policies, met in either order or alone. */
    @Param(name = "client", gen = IntGen.class, conf = "0:1")
    public static class Checks {

        private final TestGateway gateway =
                new TestGateway().define(byIp("own", perHour(2)), forAll("all", perHour(3)));

        @Operation
        public String ownThenAll(@Param(name = "client") int client) {
            return answer(gateway.decide(client(client).to("orders", "own", "all")));
        }

        @Operation
        public String allThenOwn(@Param(name = "client") int client) {
            return answer(gateway.decide(client(client).to("orders", "all", "own")));
        }

        @Operation
        public String own(@Param(name = "client") int client) {
            return answer(gateway.decide(client(client).to("orders", "own")));
        }

        @Operation
        public boolean reset(@Param(name = "client") int client) {
            return gateway.policy("own")
                    .keys()
                    .refillsOf(client(client), selectors -> true)
                    .get(0)
                    .reset();
        }
    }

    /** Four clients in two segments, and room for two of them. The first is throttled from the start. */
    @Param(name = "client", gen = IntGen.class, conf = "0:3")
    public static class Evictions {

        private final TestGateway gateway = new TestGateway();

        public Evictions() {
            PolicySet set = PolicySet.of(byIp("p", perHour(2)));
            gateway.load(set.withMaxKeys(512)).load(set.withMaxKeys(2));
            check(0);
            check(0);
        }

        @Operation
        public final String check(@Param(name = "client") int client) {
            return answer(gateway.decide(client(client)));
        }

        @Operation
        public void sweep() {
            gateway.engine.sweep();
        }

        @Validate
        public void theCapHoldsAndNobodyIsFreed() {
            require(gateway.policy("p").keys().liveKeys() <= 2, "The cap is exceeded");
            require(gateway.forecast(client(0)).isRefused(), "A throttled key is free");
        }
    }

    /** A rule whose quota and layout change, while requests still run on the engine before. */
    public static class Reloads {

        private static final PolicySet NARROW = PolicySet.of(byIp("p", perHour(2)));
        private static final PolicySet WIDE = PolicySet.of(byIp("p", perMinute(9), perHour(3)));

        private final TestGateway gateway = new TestGateway().load(NARROW);
        private boolean wide;

        @Operation
        public String check() {
            return answer(gateway.decide(client(0)));
        }

        @Operation
        public String checkAmongOthers() {
            return answer(gateway.decide(client(0).to("orders", "other")));
        }

        @Operation
        public synchronized void reload() {
            wide = !wide;
            gateway.load(wide ? WIDE : NARROW);
        }
    }

    /** A rate limit and two concurrency limits. One request is running from the start, and may end many times. */
    @Param(name = "client", gen = IntGen.class, conf = "0:1")
    public static class PermitsInFlight {

        private static final PolicySet SET =
                PolicySet.of(with(byIp("wide", perHour(2)), permits(9)), policy("narrow", permits(2)));

        private final TestGateway gateway = new TestGateway().load(SET);
        private final AtomicInteger admitted = new AtomicInteger();

        private volatile boolean firstEnded;
        private final Ticket first = gateway.decide(client(0));

        @Operation
        public String admit(@Param(name = "client") int client) {
            Ticket ticket = gateway.decide(client(client));
            admitted.addAndGet(ticket.isAdmitted() ? 1 : 0);
            return answer(ticket);
        }

        @Operation
        public void endFirst() {
            first.end();
            firstEnded = true;
        }

        @Operation
        public synchronized void reload() {
            gateway.load(SET);
        }

        @Validate
        public void everyPermitBelongsToARunningRequest() {
            int running = admitted.get() + (firstEnded ? 0 : 1);
            require(running <= 2, "The limit is exceeded");
            for (ActivePolicy policy : gateway.engine.policies()) {
                require(policy.limiterFor("orders").inFlight() == running, "A permit is lost or was released twice");
            }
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

    private static String answer(Ticket ticket) {
        RateStanding rate = ticket.findings().rate();
        if (rate == null) {
            return String.valueOf(ticket.reason());
        }
        return ticket.isAdmitted() ? rate.remaining() + " left" : "wait " + rate.resetNanos();
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}
