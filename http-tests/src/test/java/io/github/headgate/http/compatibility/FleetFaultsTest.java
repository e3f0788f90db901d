package io.github.headgate.http.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.EventReceiver;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisSentinel;
import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * Two real gateways on Redis with Sentinel, under steady calls, meet one fault on each day. Then the upstream's own count
 * of that day is held against the report of a shared quota, that of a local one, and the events of both.
 */
@Tag("slow")
class FleetFaultsTest {

    private static final long SEED = 23;
    private static final int CLIENTS = 4;
    private static final String[] KEY = {"X-API-Key", "key"};
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final String SETTINGS = """
spring.data.redis.sentinel: {master: main, nodes: '%s'}
spring.cloud.gateway.server.webflux.routes: [{id: all, uri: 'http://127.0.0.1:%d', predicates: ['Path=/**']}]
headgate:
  store: redis
  redis.timeout: 500ms
  usage: {file: '%s', events: {url: '%s', every: 500ms}}
  consumers.acme: {api-keys: [key], policies: [calls, model]}
  policies:
    calls:
      when.paths: [/call]
      quotas:
        - {name: shared, limit: 1000000, per: day, report-by: [method]}
        - {name: local, limit: 1000000, per: day, store: local}
    model: {when.paths: [/stream], quotas: [{name: tokens, limit: 1000000, per: day, charge.tokens: total}]}
""";

    private final Random random = new Random(SEED);
    private final Queue<Long> servedAt = new ConcurrentLinkedQueue<>();
    private final AtomicLong streamed = new AtomicLong();
    private final RedisSentinel redis = RedisSentinel.start();
    private final EventReceiver receiver = new EventReceiver();
    private final Path clock = Programs.scratchFile("clock", "2031-03-01T12:00:00Z");
    private final List<Path> files =
            List.of(Programs.scratchFile("usage.db", ""), Programs.scratchFile("usage.db", ""));
    private final List<GatewayProcess> fleet = new CopyOnWriteArrayList<>();
    private final DisposableServer upstream = HttpServer.create()
            .host("127.0.0.1")
            .route(routes -> routes.get("/call", (request, response) -> {
                        servedAt.add(System.nanoTime());
                        return response.send();
                    })
                    .post(
                            "/stream",
                            (request, response) -> response.sse()
                                    .sendString(Flux.interval(Duration.ofMillis(100))
                                            .doOnNext(token -> streamed.incrementAndGet())
                                            .map(token ->
                                                    "data: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\n"))))
            .bindNow();

    private RedisServer master = redis.master();
    private LocalDate day = LocalDate.parse("2031-03-01");

    /** By how many calls the day's counts may differ. */
    private long bound;

    @AfterEach
    void stopAll() {
        fleet.forEach(GatewayProcess::close);
        upstream.disposeNow();
        receiver.close();
        redis.close();
    }

    private GatewayProcess launch(int slot) {
        String yaml = SETTINGS.formatted(redis.sentinel().address(), upstream.port(), files.get(slot), receiver.url());
        return new GatewayProcess(GatewayProcess.loadedJars(), yaml, "-D" + ShiftedClock.FILE + "=" + clock);
    }

    private void start(int slot) {
        GatewayProcess next = launch(slot);
        next.awaitRunning(GatewayProcess.loadedJars());
        fleet.set(slot, next);
    }

    @Test
    void theReportTheEventsAndTheUpstreamAgree() throws IOException, InterruptedException {
        fleet.addAll(List.of(launch(0), launch(1)));
        fleet.forEach(gateway -> gateway.awaitRunning(GatewayProcess.loadedJars()));
        Map<String, Runnable> faults = new TreeMap<>(Map.of(
                "a kill", this::kill,
                "a rolling restart", this::rollingRestart,
                "a stop in an outage", this::stopInAnOutage,
                "an empty Redis", this::emptyRedis,
                "a full disk", this::fullDisk,
                "a failing receiver", this::failingReceiver));
        List<String> order = new ArrayList<>(faults.keySet());
        Collections.shuffle(order, random);

        assertThat(runDay("no fault", () -> {})).isTrue();
        runDay("a failover", this::failOver);
        Map<String, Boolean> complete = new TreeMap<>();
        for (String fault : order) {
            complete.put(fault, runDay(fault, faults.get(fault)));
        }

        assertThat(complete)
                .containsEntry("a kill", false)
                .containsEntry("an empty Redis", false)
                .containsValue(true);
        assertThat(report(0, "shared&at=2031-03-01").each("usage", "complete")).containsExactly(false);
    }

    /** Tells whether the day's rows are marked complete. */
    private boolean runDay(String name, Runnable fault) throws IOException, InterruptedException {
        servedAt.clear();
        bound = 0;
        AtomicBoolean running = new AtomicBoolean(true);
        List<Thread> clients = IntStream.range(0, CLIENTS)
                .mapToObj(client -> new Thread(() -> call(client % 2, running)))
                .toList();
        clients.forEach(Thread::start);
        try {
            serveMore();
            fault.run();
            serveMore();
        } finally {
            running.set(false);
        }
        for (Thread client : clients) {
            client.join();
        }
        AtomicBoolean complete = new AtomicBoolean();
        await(name).atMost(PATIENCE).untilAsserted(() -> complete.set(checkDay(name)));
        day = day.plusDays(1);
        Files.writeString(clock, day + "T12:00:00Z");
        await().until(() -> IntStream.range(0, 2)
                .allMatch(slot -> !report(slot, "local").body().contains("acme")));
        return complete.get();
    }

    private void call(int slot, AtomicBoolean running) {
        while (running.get()) {
            try {
                fleet.get(slot).get("/call", KEY);
            } catch (CompletionException down) {
                // It is being replaced.
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(40));
        }
    }

    private void serveMore() {
        int more = servedAt.size() + random.nextInt(30, 90);
        await().atMost(PATIENCE).until(() -> servedAt.size() >= more);
    }

    private Reply report(int slot, String quota) {
        return fleet.get(slot).get("/actuator/headgate/reports/usage?quota=" + quota);
    }

    private boolean checkDay(String name) {
        Map<String, List<Reply>> reports = Map.of(
                "shared", List.of(report(0, "shared")),
                "shared by method", List.of(report(1, "shared&by=method")),
                "local", List.of(report(0, "local"), report(1, "local")));
        boolean allComplete = true;
        for (Map.Entry<String, List<Reply>> report : reports.entrySet()) {
            assertThat(report.getValue()).extracting(Reply::status).containsOnly(200);
            long used = report.getValue().stream()
                    .flatMap(reply -> reply.each("usage", "used").stream())
                    .mapToLong(count -> ((Number) count).longValue())
                    .sum();
            boolean complete = report.getValue().stream()
                    .noneMatch(reply -> reply.each("usage", "complete").contains(false));
            assertThat(used)
                    .as("%s after %s", report.getKey(), name)
                    .isBetween(servedAt.size() - (complete ? 0 : bound), servedAt.size() + bound);
            allComplete &= complete;
        }
        assertThat(Stream.of("shared", "local").map(this::sumOfEvents))
                .as("the events after %s", name)
                .allSatisfy(sum -> assertThat(sum).isBetween(servedAt.size() - bound, servedAt.size() + bound));
        return allComplete;
    }

    private long sumOfEvents(String quota) {
        return receiver.sums(event -> EventReceiver.dataOf(event).get("quota") + " "
                        + event.getTime().toLocalDate())
                .getOrDefault(quota + " " + day, 0L);
    }

    /** The manual's bound for a gateway: the calls of its last second, and those in flight. */
    private void kill() {
        int slot = random.nextInt(2);
        receiver.answer(503);
        CompletableFuture<Reply> stream = Gateway.begin(fleet.get(slot)
                .request("/stream", KEY)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"messages\": [{\"content\": \"hi\"}]}")));
        await().atMost(PATIENCE).until(() -> streamed.get() >= 60);
        long killedAt = System.nanoTime();
        long tokens = streamed.get();
        fleet.get(slot).close();
        bound = CLIENTS + servedAt.stream().filter(at -> at > killedAt - 1e9).count() / 2;
        stream.cancel(true);
        receiver.answer(202);
        start(slot);
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(
                                List.of((long) report(slot, "tokens").number("usage/0/used"), sumOfEvents("tokens")))
                        .allSatisfy(charged -> assertThat(charged).isBetween(tokens - 30, tokens + 20)));
    }

    private void rollingRestart() {
        int slot = random.nextInt(2);
        GatewayProcess old = fleet.get(slot);
        start(slot);
        old.stop();
    }

    private void stopInAnOutage() {
        int slot = random.nextInt(2);
        master.freeze();
        serveMore();
        fleet.get(slot).stop();
        master.thaw();
        start(slot);
    }

    /** The bound for a Redis: the calls in flight. */
    private void failOver() {
        master.kill();
        bound = CLIENTS;
        await().atMost(PATIENCE).until(redis::hasFailedOver);
        master = redis.replica();
    }

    private void emptyRedis() {
        master.kill();
        bound = CLIENTS;
        serveMore();
        master.restart();
        master.cli("REPLICAOF", "NO", "ONE");
    }

    private void fullDisk() {
        GatewayProcess gateway = fleet.get(random.nextInt(2));
        gateway.fillDisk(true);
        await().atMost(PATIENCE)
                .until(() -> gateway.get("/actuator/headgate").json("usage/up").equals(false));
        serveMore();
        gateway.fillDisk(false);
    }

    private void failingReceiver() {
        for (int status : List.of(504, 400, 503, 504)) {
            receiver.answer(status);
            serveMore();
        }
        receiver.answer(202);
    }
}
