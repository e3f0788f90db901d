package io.github.headgate.internal.logging;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.RefusedKey;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The latest refusals of this instance. Those that are alike share one entry, so that a flood from one client pushes out
 * no other's, and each of its ids is still found. Safe for any thread.
 */
public final class RecentRefusals {

    /** An id is the entry's number, then the time and a count, in hex digits. */
    public static final int ID_LENGTH = 32;

    private static final int MOST_ENTRIES = 2000;
    private static final int MOST_TRACES = 8;
    private static final int COUNT_BITS = 16;
    private static final Log LOG = LogFactory.getLog("io.github.headgate.refusals");

    /** What makes refusals alike. */
    public record Cause(
            Reason reason,
            int status,
            String policy,
            RefusedKey key,
            @Nullable String consumer,
            String address) {}

    /** One refusal. {@code alike} counts all of its entry, itself included. */
    public record Refused(
            String id, Instant time, Cause cause, @Nullable String traceId, long alike) {}

    private static final class Entry {
        final String prefix =
                HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        final Deque<Refused> latest = new ArrayDeque<>(1);
        long count;
    }

    /** The one that was added to last comes last. */
    private final Map<Cause, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

    /** Gives the refusal's id. */
    public String add(Cause cause, @Nullable String traceId, long millis) {
        Refused refused;
        synchronized (this) {
            Entry entry = entries.computeIfAbsent(cause, absent -> new Entry());
            entry.count++;
            String id =
                    entry.prefix + HexFormat.of().toHexDigits((millis << COUNT_BITS) + entry.count % (1 << COUNT_BITS));
            refused = new Refused(
                    id,
                    Instant.ofEpochMilli(millis),
                    entry.latest.isEmpty() ? cause : entry.latest.getLast().cause,
                    traceId,
                    entry.count);
            if (entry.latest.size() == MOST_TRACES) {
                entry.latest.remove();
            }
            entry.latest.add(refused);
            if (entries.size() > MOST_ENTRIES) {
                entries.remove(entries.keySet().iterator().next());
            }
        }
        if (LOG.isDebugEnabled()) {
            ThrottledLog.later(general -> LOG.debug(lineOf(refused)));
        }
        return refused.id;
    }

    private static String lineOf(Refused refused) {
        Cause cause = refused.cause;
        return "Refused id=%s time=%s status=%d cause=%s policy=%s limit=%s address=%s trace=%s consumer=%s key=%s"
                .formatted(
                        refused.id,
                        refused.time,
                        cause.status,
                        cause.reason.label(),
                        cause.policy,
                        cause.key.limit(),
                        cause.address,
                        Objects.toString(refused.traceId, ""),
                        Objects.toString(cause.consumer, ""),
                        cause.key.key());
    }

    /** The last of each entry, the newest first. */
    public synchronized List<Refused> latest() {
        List<Refused> latest = new ArrayList<>();
        entries.values().forEach(entry -> latest.add(entry.latest.getLast()));
        Collections.reverse(latest);
        return latest;
    }

    /** By its id in lower case, or by its trace's. An older one of an entry has lost its trace. */
    public synchronized Optional<Refused> find(String id) {
        for (Entry entry : entries.values()) {
            for (Refused refused : entry.latest) {
                if (refused.id.equals(id) || id.equals(refused.traceId)) {
                    return Optional.of(
                            new Refused(refused.id, refused.time, refused.cause, refused.traceId, entry.count));
                }
            }
            if (id.startsWith(entry.prefix)) {
                long millis = HexFormat.fromHexDigitsToLong(id.substring(entry.prefix.length())) >> COUNT_BITS;
                return Optional.of(
                        new Refused(id, Instant.ofEpochMilli(millis), entry.latest.getLast().cause, null, entry.count));
            }
        }
        return Optional.empty();
    }
}
