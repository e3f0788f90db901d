package io.github.headgate.redis;

import io.github.headgate.core.rate.RemoteStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** What instances tell one another through Redis: that they are there, pauses that upstreams ask for, and resets. */
final class Fleet {

    private static final Script HEARTBEAT = Script.load("heartbeat.lua");
    private static final Duration PRESENCE = Duration.ofSeconds(3);
    private static final String BACKOFF = "backoff";
    private static final String RESET = "reset";

    /** The beats after an outage in which the others may not be back yet. */
    private static final int SETTLING_BEATS = 12;

    private final String id = UUID.randomUUID().toString();

    /** By notice, how many milliseconds it is to last. There is one for each policy and service at most. */
    private final Map<String, Long> outbox = new ConcurrentHashMap<>();

    private Map<String, Long> heard = Map.of();
    private int settling;
    private volatile int instances = 1;

    int instances() {
        return instances;
    }

    void announceBackoff(String policy, String service, Duration wait) {
        outbox.merge(BACKOFF + " " + policy + " " + service, wait.toMillis(), Math::max);
    }

    void announceReset(String policy) {
        outbox.put(RESET + " " + policy, PRESENCE.toMillis());
    }

    /** An outage also empties the outbox: by its end the notices are old. */
    void cutOff() {
        settling = SETTLING_BEATS;
        outbox.clear();
    }

    /** Blocks, and is for one thread. */
    void beat(Link link, String namespace, Duration timeout, RemoteStore.Listener listener)
            throws InterruptedException, ExecutionException, TimeoutException {
        Map<String, Long> sent = Map.copyOf(outbox);
        List<String> arguments = new ArrayList<>(List.of(id, Long.toString(PRESENCE.toMillis())));
        sent.forEach((notice, millis) -> arguments.addAll(List.of(notice, millis.toString())));
        String[] keys = {namespace + "{fleet}:instances", namespace + "{fleet}:notices"};
        List<String> reply = HEARTBEAT
                .run(link, keys, arguments.toArray(String[]::new))
                .thenCombine(link.pingMasters(), (lines, pinged) -> lines)
                .toCompletableFuture()
                .get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        sent.forEach(outbox::remove);
        int counted = Integer.parseInt(reply.get(1));
        instances = settling > 0 ? Math.max(instances, counted) : counted;
        settling = Math.max(0, settling - 1);
        hear(Long.parseLong(reply.get(0)), reply.subList(2, reply.size()), sent, listener);
    }

    /** Passes each notice on once, and again whenever another instance extends it. */
    private void hear(long now, List<String> notices, Map<String, Long> sent, RemoteStore.Listener listener) {
        Map<String, Long> current = new HashMap<>();
        for (int i = 0; i < notices.size(); i += 2) {
            String notice = notices.get(i);
            long end = Long.parseLong(notices.get(i + 1));
            current.put(notice, end);
            String[] words = notice.split(" ", 3);
            boolean fresh = end > heard.getOrDefault(notice, 0L);
            if (fresh && words[0].equals(RESET)) {
                listener.onReset(words[1]);
            } else if (fresh && words[0].equals(BACKOFF) && end - now > sent.getOrDefault(notice, 0L)) {
                listener.onBackoff(words[1], words[2], Duration.ofMillis(end - now));
            }
        }
        heard = current;
    }
}
