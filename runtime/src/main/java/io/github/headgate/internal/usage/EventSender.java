package io.github.headgate.internal.usage;

import io.github.headgate.internal.settings.UsageOptions;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Sends the {@link Outbox} to {@code usage.events.url}, as batches of CloudEvents. It blocks, and follows no redirect. */
final class EventSender {

    /** About 25 KB, which is below the limit of any common server. */
    private static final int BATCH = 100;

    /** With so many refused, the fault is not in single events, and the others are better left to merge. */
    private static final int MOST_REFUSED = 10_000;

    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** The statuses that blame what was sent. */
    private static final Set<Integer> REFUSALS = Set.of(400, 413, 422);

    private final Outbox outbox;
    private final Function<Map<String, Object>, byte[]> json;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Refused events are sent in ever smaller batches, so that one bad event holds back no other. */
    private int retryBatch = BATCH;

    private volatile @Nullable String problem;

    EventSender(Outbox outbox, Function<Map<String, Object>, byte[]> json) {
        this.outbox = outbox;
        this.json = json;
    }

    /** Why the latest round left events behind; null if it did not. */
    @Nullable
    String problem() {
        return problem;
    }

    /** Sends the events that wait now, until one batch fails or the time is up. */
    synchronized void sendAll(UsageOptions.Events receiver, Duration longest) throws InterruptedException {
        long deadline = System.nanoTime() + longest.toNanos();
        List<String> refused = outbox.due(true);
        List<String> fresh = refused.size() < MOST_REFUSED ? outbox.due(false) : List.of();
        String failure = null;
        for (int i = 0; failure == null && i < fresh.size(); i += BATCH) {
            failure = send(receiver, fresh.subList(i, Math.min(fresh.size(), i + BATCH)), deadline);
        }
        String retried = null;
        for (int i = 0; retried == null && i < refused.size(); ) {
            List<String> batch = refused.subList(i, Math.min(refused.size(), i + retryBatch));
            retried = send(receiver, batch, deadline);
            retryBatch = retried == null ? Math.min(BATCH, 2 * retryBatch) : Math.max(1, batch.size() / 2);
            i += batch.size();
        }
        problem = failure != null ? failure : retried;
    }

    /** Null if the receiver took them. */
    private @Nullable String send(UsageOptions.Events receiver, List<String> ids, long deadline)
            throws InterruptedException {
        List<UsageEvent> events = outbox.seal(ids);
        if (events.isEmpty()) {
            return null;
        }
        HttpRequest.Builder request =
                HttpRequest.newBuilder(receiver.url()).POST(HttpRequest.BodyPublishers.ofString(toJson(events)));
        receiver.headers().forEach(request::setHeader);
        request.setHeader("Content-Type", "application/cloudevents-batch+json");
        CompletableFuture<HttpResponse<Void>> answer =
                client.sendAsync(request.build(), HttpResponse.BodyHandlers.discarding());
        try {
            int status = answer.get(Math.min(TIMEOUT.toNanos(), deadline - System.nanoTime()), TimeUnit.NANOSECONDS)
                    .statusCode();
            if (status / 100 == 2 || REFUSALS.contains(status)) {
                outbox.onAnswer(events, status / 100 == 2);
            }
            return status / 100 == 2 ? null : "it answers " + status;
        } catch (TimeoutException slow) {
            return "it does not answer in time";
        } catch (ExecutionException failure) {
            return "it cannot be reached: "
                    + NestedExceptionUtils.getMostSpecificCause(failure)
                            .getClass()
                            .getSimpleName();
        } finally {
            answer.cancel(true);
        }
    }

    String toJson(List<UsageEvent> events) {
        return events.stream()
                .map(event -> new String(json.apply(event.toCloudEvent()), StandardCharsets.UTF_8))
                .collect(Collectors.joining(",", "[", "]"));
    }
}
