package io.github.headgate.internal.directory;

import io.github.headgate.core.internal.memory.Heap;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.internal.fleet.StoredAnswers;
import io.github.headgate.spi.ConsumerProfile;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Stores the directory's answers, and reads one back when the cache lacks it, as after a restart. Safe for any thread:
 * the store is used in batches, on a thread of its own, so a flood of made-up keys costs it few calls.
 */
final class KnownConsumers implements AutoCloseable {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");
    private static final int BATCH = 500;
    private static final int MOST_READS = 10_000;
    private static final int MOST_WRITES = Heap.cacheSize(100_000, 300);
    private static final long WRITE_PERIOD_MILLIS = 250;

    /** A store that is slower than this is not waited for. */
    private static final long READ_WAIT_MILLIS = 500;

    /** @param directory tells this directory's answers from another's in the same store */
    private record Place(StoredAnswers store, String directory) {

        String digestOf(String id) {
            return Sha256.hex(directory + "\n" + id);
        }
    }

    private final Map<String, String> unwritten = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<String>> unread = new ConcurrentHashMap<>();
    private final AtomicBoolean readIsDue = new AtomicBoolean();
    private final Scheduler thread = Schedulers.newBoundedElastic(1, 4, "headgate-consumers", 60, true);
    private volatile @Nullable Place place;
    private boolean failing;

    /** Until the first call, nothing is kept. */
    void keepIn(StoredAnswers store, String directory) {
        boolean first = place == null;
        place = new Place(store, directory);
        if (first) {
            thread.schedulePeriodically(this::write, WRITE_PERIOD_MILLIS, WRITE_PERIOD_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    /**
     * @param profile null if the directory knows nobody by this id
     * @param revoked whether it did until now. That is stored even when too much waits for the store.
     */
    void note(String id, @Nullable ConsumerProfile profile, boolean revoked) {
        Place current = place;
        if (current != null) {
            String digest = current.digestOf(id);
            if (revoked || unwritten.size() < MOST_WRITES || unwritten.containsKey(digest)) {
                unwritten.put(digest, profile == null ? StoredAnswers.NONE : ProfileText.of(profile));
            }
        }
    }

    /** The last answer, or null if there is none or the store does not give it in time. The future never fails. */
    CompletableFuture<@Nullable ConsumerProfile> recall(String id) {
        Place current = place;
        if (current == null || unread.size() >= MOST_READS) {
            return CompletableFuture.completedFuture(null);
        }
        String digest = current.digestOf(id);
        String waiting = unwritten.get(digest);
        if (waiting != null) {
            return CompletableFuture.completedFuture(ProfileText.parse(waiting));
        }
        CompletableFuture<String> fresh = new CompletableFuture<>();
        CompletableFuture<String> shared = unread.putIfAbsent(digest, fresh);
        if (shared == null) {
            Schedulers.parallel()
                    .schedule(() -> fresh.complete(StoredAnswers.NONE), READ_WAIT_MILLIS, TimeUnit.MILLISECONDS);
            if (!readIsDue.getAndSet(true)) {
                thread.schedule(this::readWanted);
            }
        }
        return (shared == null ? fresh : shared).<@Nullable ConsumerProfile>thenApply(ProfileText::parse);
    }

    /** For an operator, so it blocks. It leaves out the ids that have no answer, and those that a failing store holds. */
    Map<String, ConsumerProfile> recallAll(List<String> ids) {
        Place current = place;
        Map<String, ConsumerProfile> found = new HashMap<>();
        for (int from = 0; current != null && from < ids.size(); from += BATCH) {
            List<String> some = ids.subList(from, Math.min(ids.size(), from + BATCH));
            List<String> digests = some.stream().map(current::digestOf).toList();
            // First, since an answer leaves this map only once it is in the store.
            List<Optional<String>> waiting = digests.stream()
                    .map(digest -> Optional.ofNullable(unwritten.get(digest)))
                    .toList();
            List<String> answers = read(digests);
            for (int i = 0; i < some.size(); i++) {
                ConsumerProfile profile = ProfileText.parse(waiting.get(i).orElse(answers.get(i)));
                if (profile != null) {
                    found.put(some.get(i), profile);
                }
            }
        }
        return found;
    }

    private List<String> read(List<String> digests) {
        Place current = place;
        try {
            if (current != null && !digests.isEmpty()) {
                return current.store().read(digests);
            }
        } catch (RuntimeException failure) {
            LOG.debug("Known consumers could not be read", failure);
        }
        return Collections.nCopies(digests.size(), StoredAnswers.NONE);
    }

    /** One batch at a time, so that writes get their turn under a flood. */
    private void readWanted() {
        List<String> digests = unread.keySet().stream().limit(BATCH).toList();
        List<String> answers = read(digests);
        for (int i = 0; i < digests.size(); i++) {
            CompletableFuture<String> wanted = unread.remove(digests.get(i));
            if (wanted != null) {
                wanted.complete(answers.get(i));
            }
        }
        readIsDue.set(false);
        if (!unread.isEmpty() && !thread.isDisposed() && !readIsDue.getAndSet(true)) {
            thread.schedule(this::readWanted);
        }
    }

    /** Writes what waited when it began, so that it ends under any load. */
    private synchronized void write() {
        Place current = place;
        try {
            for (int left = unwritten.size(); current != null && left > 0; left -= BATCH) {
                Map<String, String> batch = new HashMap<>();
                unwritten.entrySet().stream()
                        .limit(BATCH)
                        .forEach(entry -> batch.put(entry.getKey(), entry.getValue()));
                current.store().write(batch);
                batch.forEach(unwritten::remove);
            }
            failing = false;
        } catch (RuntimeException failure) {
            if (!failing) {
                LOG.warn("The directory's answers are not being saved, and would be lost in a stop: "
                        + failure.getMessage());
            }
            failing = true;
        }
    }

    @Override
    public void close() {
        write();
        thread.dispose();
    }
}
