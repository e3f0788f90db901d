package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.memory.Heap;
import io.github.headgate.core.internal.usage.BillingListener;
import io.github.headgate.core.internal.usage.Notes;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The usage events that their receiver has yet to take. Requests add to them in memory, and a copy in a store outlasts a
 * crash. An event grows until it is first sent, and never changes after that. Safe for any thread.
 */
final class Outbox implements BillingListener {

    /** Up to this many events, those of different hours stay apart. Beyond it, all of a count that are unsent merge. */
    static final int BOUND = Heap.cacheSize(100_000, 600);

    private static final String PREFIX = "event ";
    private static final int BATCH = 1000;
    private static final long HOUR = 3600;
    private static final long DAY = 24 * HOUR;

    /** What open streams have been charged has events of its own, which are sent only after a crash. */
    private record Count(QuotaId quota, String key, long periodEnd, boolean provisional) {}

    private static final class Entry {
        UsageEvent event;

        /** Null once it may no longer grow. */
        @Nullable
        Count count;

        /** Where a copy may be. */
        @Nullable
        OpenStore store;

        boolean refused;

        Entry(UsageEvent event) {
            this.event = event;
        }

        boolean isProvisional() {
            return count != null && count.provisional();
        }
    }

    private final String process;
    private final int bound;

    /** By id, the oldest first. This object's monitor guards it and all below. */
    private final Map<String, Entry> waiting = new LinkedHashMap<>();

    private final Map<Count, Entry> growing = new HashMap<>();
    private final Set<Entry> unsaved = new LinkedHashSet<>();
    private long lastNumber;

    /** This process's events that are only in the store, for want of memory. */
    private long released;

    private int lossesSeen;
    private String source = "";

    Outbox(String process, int bound) {
        this.process = process;
        this.bound = bound;
    }

    synchronized void setSource(String keyPrefix) {
        source = keyPrefix;
    }

    @Override
    public synchronized void onBilled(QuotaTerms terms, QuotaKey key, Period period, long settled, long provisional) {
        add(new Count(terms.quota(), key.id(), period.end(), false), key, period.clamp(terms.time()), settled);
        add(new Count(terms.quota(), key.id(), period.end(), true), key, period.clamp(terms.time()), provisional);
    }

    private void add(Count count, QuotaKey key, long time, long amount) {
        if (amount == 0) {
            return;
        }
        Entry entry = growing.get(count);
        if (entry != null && !count.provisional() && !mayGrow(entry, time)) {
            seal(entry);
            entry = null;
        }
        if (entry == null) {
            entry = new Entry(new UsageEvent(
                    UsageEvent.idOf(process, ++lastNumber),
                    source,
                    count.quota().name(),
                    key.shown(),
                    time,
                    0));
            entry.count = count;
            growing.put(count, entry);
            waiting.put(entry.event.id(), entry);
        }
        entry.event = entry.event.plus(amount, time);
        unsaved.add(entry);
        if (entry.event.amount() <= 0) {
            remove(entry);
        }
    }

    /** Not while the others may take this process for dead, and send its copy. */
    private boolean mayGrow(Entry entry, long time) {
        return (entry.store == null || entry.store.sessions().isBeating())
                && (time / HOUR <= entry.event.time() / HOUR || size() >= bound);
    }

    private void seal(Entry entry) {
        growing.remove(entry.count, entry);
        entry.count = null;
    }

    private void remove(Entry entry) {
        seal(entry);
        waiting.remove(entry.event.id());
        entry.event = entry.event.plus(-entry.event.amount(), 0);
        if (entry.store == null) {
            unsaved.remove(entry);
        } else {
            unsaved.add(entry);
        }
    }

    synchronized long size() {
        return waiting.size() + released;
    }

    /** The events that are due, the oldest first: those that the receiver has refused, or the others. */
    synchronized List<String> due(boolean refused) {
        return waiting.values().stream()
                .filter(entry -> entry.refused == refused && !entry.isProvisional())
                .map(entry -> entry.event.id())
                .toList();
    }

    /** They are about to be sent. */
    synchronized List<UsageEvent> seal(List<String> ids) {
        List<Entry> entries =
                ids.stream().map(waiting::get).filter(Objects::nonNull).toList();
        entries.forEach(this::seal);
        return entries.stream().map(entry -> entry.event).toList();
    }

    /** Those that are refused go behind the others. */
    synchronized void onAnswer(List<UsageEvent> events, boolean taken) {
        for (UsageEvent event : events) {
            Entry entry = waiting.remove(event.id());
            if (entry != null && taken) {
                remove(entry);
            } else if (entry != null) {
                entry.refused = true;
                waiting.put(event.id(), entry);
            }
        }
    }

    /** Brings the copies up to date, with new ones going to this store. It blocks, and throws if a store fails. */
    void saveTo(OpenStore home, long now) {
        int count;
        synchronized (this) {
            if (lossesSeen != home.sessions().losses()) {
                lossesSeen = home.sessions().losses();
                unsaved.addAll(waiting.values());
            }
            count = unsaved.size();
        }
        for (int left = count; left > 0; left -= BATCH) {
            saveBatch(home);
        }
        releaseOldest(now);
    }

    private void saveBatch(OpenStore home) {
        Map<Entry, UsageEvent> batch = new HashMap<>();
        Map<OpenStore, Map<String, String>> notes = new HashMap<>();
        synchronized (this) {
            unsaved.stream().limit(BATCH).forEach(entry -> {
                entry.store = entry.store == null ? home : entry.store;
                batch.put(entry, entry.event);
                notes.computeIfAbsent(entry.store, first -> new HashMap<>())
                        .put(PREFIX + entry.event.id(), entry.event.text());
            });
        }
        notes.forEach((store, own) -> store.usage().notes().write(own));
        synchronized (this) {
            batch.forEach((entry, saved) -> {
                if (entry.event.equals(saved)) {
                    unsaved.remove(entry);
                }
            });
        }
    }

    /** A count's latest event stays for a day, or the count would add a new one with each request. */
    private synchronized void releaseOldest(long now) {
        if (waiting.size() <= 2 * bound) {
            return;
        }
        List<Entry> old = waiting.values().stream()
                .filter(entry ->
                        !unsaved.contains(entry) && entry.event.id().startsWith(process) && !entry.isProvisional())
                .filter(entry -> entry.count == null || entry.event.time() < now - DAY)
                .limit(waiting.size() - bound)
                .toList();
        old.forEach(entry -> {
            seal(entry);
            waiting.remove(entry.event.id());
        });
        released += old.size();
    }

    /** Takes up stored events that no process has in memory, while there is room. It blocks, and throws if the store fails. */
    void adoptFrom(OpenStore store) {
        for (String from = PREFIX; hasRoom(); ) {
            SortedMap<String, String> notes = store.usage().notes().list(PREFIX, from, from.endsWith("!") ? BATCH : 1);
            if (notes.isEmpty()) {
                return;
            }
            String owner = UsageEvent.processIn(notes.firstKey().substring(PREFIX.length()));
            String behind = PREFIX + owner + "~";
            SortedMap<String, String> own = notes.headMap(behind);
            boolean free =
                    owner.equals(process) ? hasReleased() : store.sessions().isGone(owner);
            if (free) {
                adopt(own, store);
            }
            from = free ? own.lastKey() + "!" : behind;
        }
    }

    private synchronized boolean hasRoom() {
        return waiting.size() < bound;
    }

    private synchronized boolean hasReleased() {
        return released > 0;
    }

    private synchronized void adopt(Map<String, String> notes, OpenStore store) {
        Set<String> removed = unsaved.stream().map(entry -> entry.event.id()).collect(Collectors.toSet());
        notes.forEach((key, text) -> {
            Entry entry = new Entry(UsageEvent.parse(key.substring(PREFIX.length()), text));
            entry.store = store;
            if (!removed.contains(entry.event.id()) && waiting.putIfAbsent(entry.event.id(), entry) == null) {
                released -= entry.event.id().startsWith(process) ? 1 : 0;
            }
        });
    }

    /** For a stop while their store is away. */
    synchronized List<UsageEvent> unsaved() {
        return unsaved.stream()
                .map(entry -> entry.event)
                .filter(event -> event.amount() > 0)
                .toList();
    }

    /** Writes events where the next process finds them. */
    static void leaveIn(Notes notes, List<UsageEvent> events) {
        notes.write(events.stream().collect(Collectors.toMap(event -> PREFIX + event.id(), UsageEvent::text)));
    }
}
