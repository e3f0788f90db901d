package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.admission.DeferredCharge;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.Notes;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.internal.fleet.Words;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the charges of background jobs among one store's notes, and settles each when its result is first read. Only one
 * instance can remove a note, so that happens once. Requests only queue their news here; the other methods block.
 */
final class Jobs {
    private static final String PREFIX = "job ";
    private static final int MOST_QUEUED = 100_000;

    /** OpenAI keeps a result this long, and Stripe takes an event that is this old. */
    private static final Duration LONGEST_UNREAD = Duration.ofDays(30);

    /** By then another instance has saved the charges of a job that it has just started. */
    private static final long SECOND_LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Work on the jobs of one store. */
    interface Task {
        void run(Jobs jobs, Notes notes, RateLimitEngine engine);
    }

    private record Read(BodyReceipt result, long nanos, boolean lookedFor) {}

    private final Clock clock;
    private final UUID process = UUID.randomUUID();
    private final AtomicLong charges = new AtomicLong();
    private final NavigableMap<String, DeferredCharge> unsaved = new ConcurrentSkipListMap<>();

    /** By the start of the keys of their job's notes. */
    private final Map<String, Read> reads = new ConcurrentHashMap<>();

    Jobs(Clock clock) {
        this.clock = clock;
    }

    boolean defer(String job, DeferredCharge charge) {
        return unsaved.size() < MOST_QUEUED
                && unsaved.put(prefixOf(job) + process + "-" + charges.incrementAndGet(), charge) == null;
    }

    void onResult(String job, BodyReceipt result) {
        if (reads.size() < MOST_QUEUED) {
            reads.putIfAbsent(prefixOf(job), new Read(result, System.nanoTime(), false));
        }
    }

    private static String prefixOf(String job) {
        return PREFIX + Sha256.hex(job) + " ";
    }

    /** For a store that has no notes. A new read stays, in case its job is still on the way here. */
    void forgetReads() {
        reads.values().removeIf(read -> System.nanoTime() - read.nanos >= SECOND_LOOK_NANOS);
    }

    boolean hasUnsaved() {
        return !unsaved.isEmpty();
    }

    synchronized void saveAndSettle(Notes notes, RateLimitEngine engine) {
        Map<String, String> texts = new HashMap<>();
        unsaved.forEach((key, charge) -> texts.put(key, textOf(charge)));
        if (!texts.isEmpty()) {
            notes.write(texts);
            unsaved.keySet().removeAll(texts.keySet());
        }
        reads.forEach((job, read) -> {
            boolean last = System.nanoTime() - read.nanos >= SECOND_LOOK_NANOS;
            if (last || !read.lookedFor) {
                notes.list(job, job, UsageScan.BATCH)
                        .forEach((key, text) -> settle(notes, key, text, engine, read.result));
                reads.compute(job, (same, old) -> last ? null : new Read(read.result, read.nanos, true));
            }
        });
    }

    /** For a store that is known to have none of the unsaved charges, so that their results need not wait for it. */
    synchronized void settleReadsInMemory(RateLimitEngine engine) {
        reads.forEach((job, read) -> List.copyOf(unsaved.subMap(job, job + "~").keySet())
                .forEach(key -> Objects.requireNonNull(unsaved.remove(key)).settle(engine, read.result)));
    }

    /** A job that nobody has read pays what it reserved. */
    void settleUnread(Notes notes, RateLimitEngine engine) {
        long oldest = clock.instant().minus(LONGEST_UNREAD).getEpochSecond();
        forEach(notes, (key, text) -> {
            if (Long.parseLong(Words.split(text).get(0)) < oldest) {
                settle(notes, key, text, engine, null);
            }
        });
    }

    /** The charges of a quota follow its counts. */
    synchronized void move(Notes from, Notes to, Set<QuotaId> quotas) {
        forEach(from, (key, text) -> {
            if (parse(text) instanceof DeferredCharge.OnQuota charge
                    && quotas.contains(charge.count().quota())) {
                to.write(Map.of(key, text));
                from.remove(key);
            }
        });
    }

    private static void forEach(Notes notes, BiConsumer<String, String> action) {
        SortedMap<String, String> page = notes.list(PREFIX, PREFIX, UsageScan.BATCH);
        for (; !page.isEmpty(); page = notes.list(PREFIX, page.lastKey() + "~", UsageScan.BATCH)) {
            page.forEach(action);
        }
    }

    /** At a stop, for those that the store has not taken. */
    synchronized void settleUnsaved(RateLimitEngine engine) {
        unsaved.values().forEach(charge -> charge.settle(engine, null));
        unsaved.clear();
    }

    private static void settle(
            Notes notes, String key, String text, RateLimitEngine engine, @Nullable BodyReceipt result) {
        if (notes.remove(key)) {
            parse(text).settle(engine, result);
        }
    }

    private String textOf(DeferredCharge charge) {
        String start = Words.join(clock.instant().getEpochSecond(), charge.model(), charge.reserved());
        if (charge instanceof DeferredCharge.OnRate rate) {
            return start + " " + Words.join("rate", rate.rule(), rate.storedKey(), rate.fingerprint(), rate.factor());
        } else if (charge instanceof DeferredCharge.OnQuota quota) {
            UsageRow count = quota.count();
            return start + " "
                    + Words.join(
                            "quota",
                            count.quota().name(),
                            count.quota().per().label(),
                            textOf(count.key()),
                            count.period().start(),
                            count.period().end(),
                            count.period().zone(),
                            count.limit(),
                            textOf(quota.withSplit()),
                            quota.time());
        }
        return start + " meters";
    }

    private static String textOf(QuotaKey key) {
        return Words.join(key.id(), key.shown(), key.anonymous());
    }

    private static DeferredCharge parse(String text) {
        Iterator<String> words = Words.split(text).listIterator(1);
        LongSupplier number = () -> Long.parseLong(words.next());
        String model = words.next();
        long reserved = number.getAsLong();
        return switch (words.next()) {
            case "rate" ->
                new DeferredCharge.OnRate(
                        model,
                        reserved,
                        words.next(),
                        words.next(),
                        number.getAsLong(),
                        Double.parseDouble(words.next()));
            case "quota" ->
                new DeferredCharge.OnQuota(
                        model,
                        new UsageRow(
                                new QuotaId(words.next(), CalendarUnit.ofLabel(words.next())),
                                parseKey(words.next()),
                                new Period(number.getAsLong(), number.getAsLong(), ZoneId.of(words.next())),
                                reserved,
                                number.getAsLong(),
                                0,
                                Credit.NONE),
                        parseKey(words.next()),
                        number.getAsLong());
            default -> new DeferredCharge.OnMeters(model);
        };
    }

    private static QuotaKey parseKey(String text) {
        List<String> words = Words.split(text);
        return new QuotaKey(
                words.get(0),
                words.get(1).equals(words.get(0)) ? null : words.get(1),
                Boolean.parseBoolean(words.get(2)));
    }
}
