package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.Notes;
import io.github.headgate.internal.fleet.Words;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Knows the times from which a store may lack counts. Each process that counts in it keeps a note there, renews it every
 * second, and removes it once it has stopped with everything saved. So a note that falls silent marks a crash, and one
 * that goes back marks a store that has lost data. Its methods block, and throw if the store fails.
 */
final class Sessions {

    /** In epoch seconds, both included. */
    record Gap(long from, long until) {
        boolean overlaps(long start, long end) {
            return from < end && start <= until;
        }
    }

    private static final String PREFIX = "session ";

    /** A process that has missed so many beats may have counts that the store lacks. */
    private static final long SILENT_MILLIS = 3000;

    /** After so many it is taken for dead, by a process whose own beats have all been taken meanwhile. */
    private static final long DEAD_MILLIS = 5000;

    /** Beyond this, the oldest two gaps become one. */
    private static final int MOST_GAPS = 1000;

    /**
     * @param since all that the process counted before this epoch second is saved
     * @param beatAt by the store's clock
     * @param until the epoch second at which it was found dead; 0 until then
     */
    private record Session(long since, long beatAt, long until) {
        static Session parse(String text) {
            List<String> words = Words.split(text);
            return new Session(
                    Long.parseLong(words.get(0)), Long.parseLong(words.get(1)), Long.parseLong(words.get(2)));
        }

        static String closed(Gap gap) {
            return new Session(gap.from(), 0, Math.max(1, gap.until())).text();
        }

        String text() {
            return Words.join(since, beatAt, until);
        }
    }

    private final Notes notes;
    private final String own;
    private final Clock clock;
    private final Set<Gap> unwritten = ConcurrentHashMap.newKeySet();

    private @Nullable Session written;
    private String place = "";
    private long unbrokenSince;
    private long reviewedAt;
    private boolean ended;
    private volatile long beatNanos;
    private volatile boolean hasBeaten;
    private volatile int losses;

    Sessions(Notes notes, String own, Clock clock) {
        this.notes = notes;
        this.own = own;
        this.clock = clock;
    }

    /** Does not block: the gap is written with the next beat. */
    void onLoss(long from, long until) {
        unwritten.add(new Gap(from, until));
    }

    /** @param since the epoch second before which all of this process's counts are saved; null if none have been since the last beat */
    synchronized void beat(@Nullable Long since) {
        if (ended) {
            return;
        }
        long time = notes.time();
        Session last = place.equals(notes.place()) ? written : null;
        String text = notes.list(PREFIX + own, PREFIX + own, 1).get(PREFIX + own);
        Session stored = text == null ? new Session(0, 0, 0) : Session.parse(text);
        if (last != null && stored.beatAt() < last.beatAt()) {
            onLoss(stored.since(), now());
            losses++;
        }
        Session fresh = new Session(since != null ? since : last != null ? last.since() : now(), time, 0);
        List<Gap> gaps = List.copyOf(unwritten);
        Map<String, String> changes = new HashMap<>(Map.of(PREFIX + own, fresh.text()));
        gaps.forEach(gap -> changes.put(PREFIX + "gap-" + gap.from() + "-" + gap.until(), Session.closed(gap)));
        notes.write(changes);
        gaps.forEach(unwritten::remove);
        unbrokenSince = last != null && time - last.beatAt() < SILENT_MILLIS && stored.beatAt() >= last.beatAt()
                ? unbrokenSince
                : time;
        written = fresh;
        place = notes.place();
        beatNanos = System.nanoTime();
        hasBeaten = true;
        if (time - Math.max(reviewedAt, unbrokenSince) >= DEAD_MILLIS) {
            reviewedAt = time;
            closeDeadSessions(time);
        }
    }

    /** One that was only cut off writes its note again, and so takes its gap back. */
    private void closeDeadSessions(long time) {
        Map<String, Session> all = all();
        Map<String, String> changes = new HashMap<>();
        all.forEach((key, session) -> {
            if (session.until() == 0 && time - session.beatAt() >= DEAD_MILLIS) {
                changes.put(
                        key, new Session(session.since(), session.beatAt(), Math.max(session.since(), now())).text());
            }
        });
        List<Map.Entry<String, Session>> closed = all.entrySet().stream()
                .filter(each -> each.getValue().until() > 0)
                .sorted(Comparator.comparingLong(each -> each.getValue().until()))
                .toList();
        if (closed.size() > MOST_GAPS) {
            Session first = closed.get(0).getValue();
            Session second = closed.get(1).getValue();
            changes.put(closed.get(0).getKey(), "");
            changes.put(
                    closed.get(1).getKey(),
                    Session.closed(new Gap(Math.min(first.since(), second.since()), second.until())));
        }
        if (!changes.isEmpty()) {
            notes.write(changes);
        }
    }

    /** @param alsoOpen whether to include the processes that are silent, and may yet come back */
    List<Gap> gaps(boolean alsoOpen) {
        long time = notes.time();
        List<Gap> gaps = new ArrayList<>(unwritten);
        all().forEach((key, session) -> {
            if (key.equals(PREFIX + own)) {
                return;
            } else if (session.until() > 0) {
                gaps.add(new Gap(session.since(), session.until()));
            } else if (alsoOpen && time - session.beatAt() >= SILENT_MILLIS) {
                gaps.add(new Gap(session.since(), Math.max(session.since(), now())));
            }
        });
        return gaps;
    }

    /** Whether a process is gone, and has left its events to the others. False until this one can tell. */
    synchronized boolean isGone(String process) {
        if (!isBeating() || written == null || written.beatAt() - unbrokenSince < DEAD_MILLIS) {
            return false;
        }
        String text = notes.list(PREFIX + process, PREFIX + process, 1).get(PREFIX + process);
        return text == null || Session.parse(text).until() > 0;
    }

    /** Whether the others take this process for alive. It does not block. */
    boolean isBeating() {
        return hasBeaten && System.nanoTime() - beatNanos < TimeUnit.MILLISECONDS.toNanos(SILENT_MILLIS);
    }

    boolean hasBeaten() {
        return hasBeaten;
    }

    /** How often the store has been found to have lost notes. */
    int losses() {
        return losses;
    }

    /** For a process that has nothing left to save. */
    synchronized void end(String process) {
        ended |= process.equals(own);
        notes.write(Map.of(PREFIX + process, ""));
    }

    private Map<String, Session> all() {
        Map<String, Session> all = new HashMap<>();
        notes.list(PREFIX, PREFIX, Integer.MAX_VALUE).forEach((key, text) -> all.put(key, Session.parse(text)));
        return all;
    }

    private long now() {
        return clock.instant().getEpochSecond();
    }
}
