package io.github.headgate.benchmarks.upstream;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.reactivestreams.Publisher;
import org.springframework.web.util.UriComponentsBuilder;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/**
 * Workers behind a queue with no bound. It also works for callers that have left.
 *
 * <p>The query says what a call does: {@code ms} is its mean time, {@code idle} spends that time with no worker, and
 * {@code status} is its answer. Times are lognormal unless the call is idle.
 */
public final class WorkerPoolUpstream implements TestUpstream {

    private static final double SIGMA = 0.5;

    private final ExecutorService workers;
    private final DisposableServer server;

    public WorkerPoolUpstream(int workerCount) {
        workers = Executors.newFixedThreadPool(workerCount);
        server = HttpServer.create()
                .host("127.0.0.1")
                .port(0)
                .handle(this::answer)
                .bindNow();
    }

    private Publisher<Void> answer(HttpServerRequest request, HttpServerResponse response) {
        Map<String, String> query = UriComponentsBuilder.fromUriString(request.uri())
                .build()
                .getQueryParams()
                .toSingleValueMap();
        long millis = Long.parseLong(query.getOrDefault("ms", "0"));
        Mono<?> done = query.containsKey("idle")
                ? Mono.delay(Duration.ofMillis(millis))
                : Mono.fromFuture(CompletableFuture.runAsync(() -> work((double) millis), workers), true);
        return done.then(Mono.defer(() -> response.status(Integer.parseInt(query.getOrDefault("status", "200")))
                .sendString(Mono.just("ok"))
                .then()));
    }

    /** Holds the thread for a lognormal time of this mean. */
    public static void work(double meanMillis) {
        double spread = Math.exp(SIGMA * ThreadLocalRandom.current().nextGaussian() - SIGMA * SIGMA / 2);
        long done = System.nanoTime() + (long) (1e6 * meanMillis * spread);
        while (done - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(done - System.nanoTime());
        }
    }

    @Override
    public String uri() {
        return "http://127.0.0.1:" + server.port();
    }

    @Override
    public void close() {
        workers.shutdownNow();
        server.disposeNow();
    }
}
