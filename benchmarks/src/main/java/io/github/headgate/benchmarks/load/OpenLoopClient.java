package io.github.headgate.benchmarks.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** One client that sends at a rate of its own, as a Poisson stream, whatever it is answered. */
final class OpenLoopClient {
    /** Times are seconds. Latency runs from when the request was due; status 0 is no answer. */
    record Shot(double at, int status, double latency) {}

    private static final HttpClient CLIENT = HttpClient.create(ConnectionProvider.builder("open-loop")
                    .maxConnections(8000)
                    .pendingAcquireMaxCount(-1)
                    .build())
            .responseTimeout(Duration.ofSeconds(30))
            .disableRetry(true);

    private OpenLoopClient() {}

    /** Takes the addresses in turn, and returns once every request has ended. */
    static List<Shot> run(List<String> urls, String client, double perSecond, int seconds) {
        HttpClient named = CLIENT.headers(headers -> headers.set("X-Client", client));
        List<CompletableFuture<Shot>> shots = new ArrayList<>();
        Random random = new Random(1);
        long begun = System.nanoTime();
        for (double next = 0; next < seconds; next += random.nextExponential() / perSecond) {
            double at = next;
            long due = begun + (long) (at * 1e9);
            while (due - System.nanoTime() > 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            shots.add(named.get()
                    .uri(urls.get(shots.size() % urls.size()))
                    .responseSingle((response, body) ->
                            body.asString().thenReturn(response.status().code()))
                    .onErrorReturn(0)
                    .map(status -> new Shot(at, status, (System.nanoTime() - due) / 1e9))
                    .toFuture());
        }
        return shots.stream().map(CompletableFuture::join).toList();
    }

    static long count(List<Shot> shots, int status) {
        return shots.stream().filter(shot -> shot.status() == status).count();
    }
}
