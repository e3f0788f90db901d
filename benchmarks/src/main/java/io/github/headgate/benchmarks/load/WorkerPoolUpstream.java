package io.github.headgate.benchmarks.load;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** An upstream of 20 threads that take 100 ms on average, behind a queue with no bound. It also works for callers that have left. */
final class WorkerPoolUpstream implements AutoCloseable {
    static final int CAPACITY = 200;
    private static final int WORKERS = 20;
    private static final double SIGMA = 0.5;

    private final ExecutorService workers = Executors.newFixedThreadPool(WORKERS);
    private final DisposableServer server = HttpServer.create()
            .host("127.0.0.1")
            .port(0)
            .handle((request, response) -> response.sendString(
                    Mono.fromFuture(CompletableFuture.supplyAsync(WorkerPoolUpstream::work, workers), true)))
            .bindNow();

    private static String work() {
        double spread = Math.exp(SIGMA * ThreadLocalRandom.current().nextGaussian() - SIGMA * SIGMA / 2);
        long done = System.nanoTime() + (long) (1e9 * WORKERS / CAPACITY * spread);
        while (done - System.nanoTime() > 0) {
            LockSupport.parkNanos(done - System.nanoTime());
        }
        return "ok";
    }

    String uri() {
        return "http://127.0.0.1:" + server.port();
    }

    @Override
    public void close() {
        workers.shutdownNow();
        server.disposeNow();
    }
}
