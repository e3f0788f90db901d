package io.github.headgate.benchmarks.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** Sends each request when it is due, whatever the earlier ones are answered. */
final class OpenLoopClient {
    /** Times are seconds. Latency runs from when the request was due; status 0 is no answer. */
    record Shot(double at, int status, double latency) {}

    private static final HttpClient CLIENT = HttpClient.create(ConnectionProvider.builder("open-loop")
                    .maxConnections(8000)
                    .pendingAcquireMaxCount(-1)
                    .build())
            .disableRetry(true);

    private OpenLoopClient() {}

    /** A request that is due {@code at} so many seconds, with one header. Its caller leaves after {@code patience}. */
    record Planned(double at, String url, String header, String value, Duration patience) {}

    /** Takes the addresses in turn, as one client's Poisson stream. */
    static List<Shot> run(List<String> urls, String client, double perSecond, int seconds) {
        List<Planned> plan = new ArrayList<>();
        Random random = new Random(1);
        for (double at = 0; at < seconds; at += random.nextExponential() / perSecond) {
            plan.add(new Planned(at, urls.get(plan.size() % urls.size()), "X-Client", client, Duration.ofSeconds(30)));
        }
        return run(plan);
    }

    /** Returns once every request has ended, with the results in the plan's order. */
    static List<Shot> run(List<Planned> plan) {
        IdentityHashMap<Planned, CompletableFuture<Shot>> shots = new IdentityHashMap<>();
        List<Planned> inOrder =
                plan.stream().sorted(Comparator.comparingDouble(Planned::at)).toList();
        long begun = System.nanoTime();
        for (Planned request : inOrder) {
            long due = begun + (long) (request.at() * 1e9);
            while (due - System.nanoTime() > 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            shots.put(
                    request,
                    CLIENT.headers(headers -> headers.set(request.header(), request.value()))
                            .get()
                            .uri(request.url())
                            .responseSingle((response, body) ->
                                    body.asString().thenReturn(response.status().code()))
                            .timeout(request.patience())
                            .onErrorReturn(0)
                            .map(status -> new Shot(request.at(), status, (System.nanoTime() - due) / 1e9))
                            .toFuture());
        }
        return plan.stream().map(shots::get).map(CompletableFuture::join).toList();
    }

    static long count(List<Shot> shots, int status) {
        return shots.stream().filter(shot -> shot.status() == status).count();
    }
}
