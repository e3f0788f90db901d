package io.github.headgate.sample;

import java.time.Duration;
import java.util.Collections;
import java.util.PriorityQueue;
import java.util.concurrent.ThreadLocalRandom;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;

/** A service with ten workers and one queue: 200 requests a second while it is healthy. */
final class DemoUpstream {

    enum Health {
        HEALTHY,
        SLOW,
        FAILING,
        RETRY_AFTER
    }

    private static final int WORKERS = 10;
    private static final Duration WORK = Duration.ofMillis(50);
    private static final int SLOWDOWN = 12;

    /** When each worker is next free. */
    private final PriorityQueue<Long> workers = new PriorityQueue<>(Collections.nCopies(WORKERS, 0L));

    private final long origin = System.nanoTime();
    private volatile Health health = Health.HEALTHY;

    Health health() {
        return health;
    }

    void become(Health next) {
        health = next;
    }

    Publisher<Void> serve(HttpServerResponse response) {
        return switch (health) {
            case HEALTHY -> work(WORK, response);
            case SLOW -> work(WORK.multipliedBy(SLOWDOWN), response);
            case FAILING -> response.status(500).sendString(Mono.just("failed\n"));
            case RETRY_AFTER -> response.status(503).header("Retry-After", "10").sendString(Mono.just("later\n"));
        };
    }

    private synchronized Publisher<Void> work(Duration mean, HttpServerResponse response) {
        long now = System.nanoTime() - origin;
        long done = Math.max(now, workers.remove())
                + (long) (mean.toNanos() * ThreadLocalRandom.current().nextDouble(0.5, 1.5));
        workers.add(done);
        return response.sendString(Mono.just("ok\n").delayElement(Duration.ofNanos(done - now)));
    }
}
