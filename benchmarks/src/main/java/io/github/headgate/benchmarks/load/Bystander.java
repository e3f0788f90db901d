package io.github.headgate.benchmarks.load;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Ordinary clients of the gateway of {@link HeapLimitsRun}, which need a little of all that another can use up. */
final class Bystander {

    /** The directory knows the keys that are this and a visit's number. */
    static final String KEY_PREFIX = "real-";

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final AtomicInteger VISITS = new AtomicInteger();
    private static final String BODY = "{\"email\": \"ann@example.com\", \"text\": \"" + "word ".repeat(20_000) + "\"}";

    record Result(int served, int sent, double slowestMillis) {}

    private final GatewayProcess gateway;
    private final CompletableFuture<Result> result;
    private volatile boolean stopped;

    Bystander(GatewayProcess gateway) {
        this.gateway = gateway;
        this.result = CompletableFuture.supplyAsync(this::visitUntilStopped, task -> new Thread(task).start());
    }

    /** Each visit is a newcomer's, with an address and keys of its own. */
    private List<HttpRequest.Builder> visit() {
        int visit = VISITS.incrementAndGet();
        return Stream.of(
                        request("/keys"),
                        request("/quota"),
                        request("/body").POST(HttpRequest.BodyPublishers.ofString(BODY)),
                        request("/customers").header("X-API-Key", KEY_PREFIX + visit),
                        // Two at once, so that one has to wait.
                        request("/paced"),
                        request("/paced"),
                        request("/places?ms=20"),
                        request("/places?ms=20"))
                .map(request -> request.header("X-Client", "visitor-" + visit)
                        .header("X-Forwarded-For", "198.18." + visit / 256 % 256 + "." + visit % 256))
                .toList();
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(gateway.url(path))).timeout(Duration.ofSeconds(20));
    }

    private Result visitUntilStopped() {
        Result sum = new Result(0, 0, 0);
        do {
            long begun = System.nanoTime();
            List<CompletableFuture<Integer>> statuses = visit().stream()
                    .map(request -> CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.discarding())
                            .handle((response, failure) -> response == null ? 0 : response.statusCode()))
                    .toList();
            int served = (int)
                    statuses.stream().filter(status -> status.join() == 200).count();
            sum = new Result(
                    sum.served + served,
                    sum.sent + statuses.size(),
                    Math.max(sum.slowestMillis, (System.nanoTime() - begun) / 1e6));
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        } while (!stopped);
        return sum;
    }

    Result stop() {
        stopped = true;
        return result.join();
    }
}
