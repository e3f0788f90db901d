package io.github.headgate.internal.logging;

import io.github.headgate.core.policy.Ticker;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Logs each topic once a minute at most, and never from the caller's thread. */
public final class ThrottledLog {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(60);

    /** Topics come from the configuration, so only reloads can add more. */
    private static final int MAX_TOPICS = 20_000;

    private final Map<String, AtomicLong> quietUntil = new ConcurrentHashMap<>();
    private final Ticker ticker;

    public ThrottledLog(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Whether the topic's turn has come. If so, its next one is in a minute. */
    public boolean isDue(String topic) {
        long now = ticker.read();
        AtomicLong until = quietUntil.get(topic);
        if (until == null) {
            if (quietUntil.size() >= MAX_TOPICS) {
                quietUntil.clear();
            }
            return quietUntil.putIfAbsent(topic, new AtomicLong(now + QUIET_NANOS)) == null;
        }
        long end = until.get();
        return now - end >= 0 && until.compareAndSet(end, now + QUIET_NANOS);
    }

    public static void later(Consumer<Log> logging) {
        Mono.fromRunnable(() -> logging.accept(LOG))
                .subscribeOn(Schedulers.boundedElastic())
                .onErrorComplete()
                .subscribe();
    }
}
