package io.github.headgate.internal.redis;

import io.github.headgate.internal.fleet.FleetStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;

/** Runs the heartbeat script, which counts the live instances and passes upstream pauses and key resets between them. */
final class FleetHeartbeat {

    private static final LuaScript HEARTBEAT = LuaScript.load("heartbeat.lua");

    /** How long an instance counts after its last beat: twelve beats, so that a short stall does not drop it. */
    private static final Duration INSTANCE_TTL = Duration.ofSeconds(3);

    private static final String MOST_NOTICES = "1000";
    private static final String BACKOFF = "backoff";
    private static final String RESET = "reset";

    /** For this many beats after an outage the count may not fall, because other instances may still be reconnecting. */
    private static final int SETTLING_BEATS = 12;

    private final RedisLink link;

    /** The notices still to send, with their lifetimes in milliseconds. There is one for each policy and service at most. */
    private final Map<String, Long> outbox = new ConcurrentHashMap<>();

    private Map<String, Long> delivered = Map.of();
    private int settling;
    private volatile int instances = 1;

    FleetHeartbeat(RedisLink link) {
        this.link = link;
    }

    int instances() {
        return instances;
    }

    void announceBackoff(String policy, String service, Duration wait) {
        outbox.merge(BACKOFF + " " + policy + " " + service, wait.toMillis(), Math::max);
    }

    void announceReset(String policy) {
        outbox.put(RESET + " " + policy, INSTANCE_TTL.toMillis());
    }

    /** Drops the unsent notices, which would be stale by the end of the outage. */
    void outageBegan() {
        settling = SETTLING_BEATS;
        outbox.clear();
    }

    /** Blocks. Only the monitor's thread calls it. */
    void beat(RedisConnection connection, Duration timeout, FleetStore.Listener listener)
            throws InterruptedException, ExecutionException {
        Map<String, Long> sent = Map.copyOf(outbox);
        List<String> notices = new ArrayList<>(List.of(MOST_NOTICES));
        sent.forEach((notice, millis) -> notices.addAll(List.of(notice, millis.toString())));
        // A call for each set, because Redis refuses one with both for as long as their slot is being moved.
        CompletableFuture<List<String>> fleet =
                update(connection, "instances", List.of("0", link.instance, Long.toString(INSTANCE_TTL.toMillis())));
        CompletableFuture<List<String>> board = update(connection, "notices", notices);
        link.calls.increment();
        link.timer.await(CompletableFuture.allOf(fleet, board, connection.pingMasters()), timeout);
        sent.forEach(outbox::remove);
        List<String> reply = board.get();
        int counted = Integer.parseInt(fleet.get().get(1));
        instances = settling > 0 ? Math.max(instances, counted) : counted;
        settling = Math.max(0, settling - 1);
        deliverNotices(Long.parseLong(reply.get(0)), reply.subList(2, reply.size()), sent, listener);
    }

    private CompletableFuture<List<String>> update(RedisConnection connection, String set, List<String> arguments) {
        return HEARTBEAT.run(connection, List.of(link.names().fleet(set)), arguments);
    }

    /** Passes each notice on once, and again whenever another instance extends it. */
    private void deliverNotices(long now, List<String> notices, Map<String, Long> sent, FleetStore.Listener listener) {
        Map<String, Long> current = new HashMap<>();
        for (int i = 0; i < notices.size(); i += 2) {
            String notice = notices.get(i);
            long end = (long) Double.parseDouble(notices.get(i + 1));
            current.put(notice, end);
            String[] words = notice.split(" ", 3);
            boolean fresh = end > delivered.getOrDefault(notice, 0L);
            if (fresh && words.length == 2 && words[0].equals(RESET)) {
                listener.onReset(words[1]);
            } else if (fresh
                    && words.length == 3
                    && words[0].equals(BACKOFF)
                    && end - now > sent.getOrDefault(notice, 0L)) {
                listener.onBackoff(words[1], words[2], Duration.ofMillis(end - now));
            }
        }
        delivered = current;
    }
}
