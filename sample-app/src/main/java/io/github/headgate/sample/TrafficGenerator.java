package io.github.headgate.sample;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** Clients that send at their own pace, whatever they are answered. They pose as a load balancer's, to have addresses. */
final class TrafficGenerator implements AutoCloseable {

    /** Requests a second from a crowd of some size, and from one noisy address. */
    enum Kind {
        OFF(0, 1, 0),
        CALM(80, 12, 0),
        SURGE(800, 250, 0),
        NOISY(80, 12, 300);

        final int crowdRate;
        final int crowd;
        final int noisyRate;

        Kind(int crowdRate, int crowd, int noisyRate) {
            this.crowdRate = crowdRate;
            this.crowd = crowd;
            this.noisyRate = noisyRate;
        }
    }

    private static final int TICKS_A_SECOND = 200;
    private static final int CONNECTIONS = 300;

    private final ConnectionProvider connections = ConnectionProvider.create("demo-traffic", CONNECTIONS);
    private final Disposable.Swap playing = Disposables.swap();
    private final HttpClient client;
    private volatile Kind current = Kind.OFF;

    TrafficGenerator(int gatewayPort) {
        client = HttpClient.create(connections).baseUrl("http://127.0.0.1:" + gatewayPort);
    }

    Kind kind() {
        return current;
    }

    void play(Kind kind) {
        current = kind;
        Flux<String> senders = Flux.interval(Duration.ofSeconds(1).dividedBy(TICKS_A_SECOND))
                .onBackpressureDrop()
                .flatMapIterable(tick -> sendersInATick(kind));
        playing.update(
                kind == Kind.OFF
                        ? null
                        : senders.flatMap(this::send, CONNECTIONS).subscribe());
    }

    private static List<String> sendersInATick(Kind kind) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        List<String> senders = new ArrayList<>(Collections.nCopies(inATick(kind.noisyRate), "203.0.113.66"));
        random.ints(inATick(kind.crowdRate), 0, kind.crowd).forEach(host -> senders.add("198.51.100." + (host + 1)));
        return senders;
    }

    private static int inATick(int rate) {
        return (rate + ThreadLocalRandom.current().nextInt(TICKS_A_SECOND)) / TICKS_A_SECOND;
    }

    private Mono<String> send(String address) {
        String path = ThreadLocalRandom.current().nextInt(10) == 0 ? "/reports/today" : "/orders/1";
        return client.headers(headers -> headers.set("X-Forwarded-For", address))
                .get()
                .uri(path)
                .responseContent()
                .aggregate()
                .asString()
                .onErrorComplete();
    }

    @Override
    public void close() {
        playing.dispose();
        connections.dispose();
    }
}
