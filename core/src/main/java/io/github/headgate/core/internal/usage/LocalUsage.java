package io.github.headgate.core.internal.usage;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The counts of the quotas with {@code store: local}. Requests read and change them in memory, and whoever keeps the
 * usage file collects the changes. Safe for any thread: its monitor guards all counts, and the engine holds it from a
 * request's test to its spend.
 */
public final class LocalUsage implements UsageStore {
    /** While the file cannot be written, ended periods wait for it until so many counts are unsaved. */
    private static final int MOST_UNSAVED = 1_000_000;

    /** Counters share their periods, of which there are as many as zones and anchors. */
    private static final int MOST_SHARED_PERIODS = 10_000;

    private final Map<QuotaId, UsageTable> tables = new ConcurrentHashMap<>();
    private final Map<Period, Period> periods = new HashMap<>();
    private final Set<UsageCounter> unsaved = new LinkedHashSet<>();

    /** Additions to counts that no request tests, which are kept only until they are saved: splits, and ended periods. */
    private final Map<UsageHistory.Position, UsageCounter> untested = new HashMap<>();

    private BiConsumer<Long, Long> losses = (from, until) -> {};
    private final HeldEvents events;
    private final IntSupplier mostAnonymousKeys;

    /** Counts on their way to the file. They stay unsaved until {@link #markSaved}. */
    public static final class Batch {
        private final List<UsageCounter> counters;
        private final List<UsageRow> differences;

        private Batch(List<UsageCounter> counters) {
            this.counters = counters;
            this.differences = counters.stream().map(UsageCounter::toDifference).toList();
        }

        /** Each row's {@code used} is to be added to the stored count. */
        public List<UsageRow> differences() {
            return differences;
        }
    }

    /** @param mostAnonymousKeys for each quota */
    public LocalUsage(ThresholdListener listener, IntSupplier mostAnonymousKeys) {
        this.events = new HeldEvents(listener);
        this.mostAnonymousKeys = mostAnonymousKeys;
    }

    /** A request that does not fit is about to be refused, so the limit counts as reached. */
    public synchronized Usage test(QuotaTerms terms) {
        Usage usage = usageOf(terms);
        UsageCounter counter =
                usage.fits() ? null : tableOf(terms.quota()).get(terms.key().id());
        if (counter != null && counter.period.equals(usage.period())) {
            notifyIfPassed(terms, counter, Math.max(counter.used, counter.credit.plus(terms.limit())));
        }
        return usage;
    }

    @Override
    public synchronized CompletableFuture<Usage> read(QuotaTerms terms) {
        return CompletableFuture.completedFuture(usageOf(terms));
    }

    @Override
    public synchronized void add(QuotaTerms terms, Period period, long amount) {
        if (amount == 0) {
            return;
        }
        UsageCounter counter = terms.quota().isOfSplits()
                ? null
                : tableOf(terms.quota()).get(terms.key().id());
        boolean isNew = counter == null || counter.period.end() <= period.start();
        if (terms.quota().isOfSplits()
                || (isNew && amount < 0)
                || (counter != null && counter.period.start() >= period.end())) {
            addUntested(terms, period, amount);
            return;
        }
        if (counter == null || isNew) {
            counter = open(tableOf(terms.quota()), terms, period, counter);
        }
        counter.setUsed(counter.used + amount);
        counter.limit = terms.limit();
        counter.label = terms.key().label();
        markUnsaved(counter);
        notifyIfPassed(terms, counter, counter.used);
    }

    private void addUntested(QuotaTerms terms, Period period, long amount) {
        UsageHistory.Position position = UsageHistory.Position.of(UsageRow.of(terms, period, 0, Credit.NONE));
        if (unsaved.size() >= MOST_UNSAVED && !untested.containsKey(position)) {
            losses.accept(period.start(), period.end() - 1);
            return;
        }
        UsageCounter counter =
                untested.computeIfAbsent(position, absent -> new UsageCounter(terms.quota(), terms.key(), period));
        counter.difference += amount;
        counter.limit = terms.limit();
        markUnsaved(counter);
    }

    /** The listener hears the first and the last second of each period from which a count is dropped unsaved. */
    public synchronized void onLoss(BiConsumer<Long, Long> listener) {
        losses = listener;
    }

    private Usage usageOf(QuotaTerms terms) {
        UsageTable table = tableOf(terms.quota());
        UsageCounter counter = table.get(terms.key().id());
        if (counter == null) {
            boolean hasRoom = !terms.key().anonymous()
                    || (unsaved.size() < MOST_UNSAVED && table.makeRoom(mostAnonymousKeys.getAsInt(), terms.time()));
            Usage none = Usage.of(
                    terms, terms.calendar().periodAt(Math.max(terms.time(), table.forgottenUntil)), 0, Credit.NONE);
            return hasRoom ? none : none.withNoRoom();
        }
        Period period = terms.calendar().following(counter.period, terms.time());
        return period.equals(counter.period)
                ? Usage.of(terms, period, counter.used, counter.credit)
                : Usage.of(terms, period, 0, Credit.NONE);
    }

    /** A request that had room when it was tested is counted, even if others have filled the table since. */
    private UsageCounter open(UsageTable table, QuotaTerms terms, Period period, @Nullable UsageCounter last) {
        if (last != null && unsaved.size() >= MOST_UNSAVED && unsaved.remove(last)) {
            losses.accept(last.period.start(), last.period.end() - 1);
            events.publish(last, Long.MAX_VALUE);
        }
        UsageCounter opened = new UsageCounter(table.quota, terms.key(), shared(period));
        table.put(opened);
        return opened;
    }

    private void notifyIfPassed(QuotaTerms terms, UsageCounter counter, long reached) {
        long threshold = terms.thresholdReached(reached, counter.credit);
        if (threshold > counter.notified) {
            events.add(counter, terms, threshold);
            counter.notified = threshold;
            counter.raised = true;
            markUnsaved(counter);
        }
    }

    private void markUnsaved(UsageCounter counter) {
        if (!counter.unsaved) {
            counter.unsaved = true;
            unsaved.add(counter);
        }
    }

    private UsageTable tableOf(QuotaId quota) {
        UsageTable table = tables.get(quota);
        return table != null ? table : tables.computeIfAbsent(quota, UsageTable::new);
    }

    private Period shared(Period period) {
        if (periods.size() >= MOST_SHARED_PERIODS) {
            periods.clear();
        }
        return periods.computeIfAbsent(period, same -> same);
    }

    /** Takes a row from the file, as any process has left it. Not between {@link #oldestUnsaved} and {@link #markSaved}. */
    public synchronized void learn(UsageRow row) {
        UsageTable table = tableOf(row.quota());
        UsageCounter counter = table.get(row.key().id());
        if (counter == null
                && row.used() == 0
                && row.credit().amount() == 0
                && row.key().anonymous()) {
            return;
        }
        if (counter == null || counter.period.end() < row.period().end()) {
            counter = new UsageCounter(table.quota, row.key(), shared(row.period()));
            table.put(counter);
        }
        if (counter.period.end() == row.period().end()) {
            counter.learn(row);
            events.dropUpTo(counter, row.notified());
        }
    }

    /** For a quota whose counts have left the file. */
    public synchronized void forget(QuotaId quota) {
        tables.remove(quota);
    }

    /** Notes that the file has rows up to this end which were not read. */
    public synchronized void skipUntil(QuotaId quota, long end) {
        UsageTable table = tableOf(quota);
        table.forgottenUntil = Math.max(table.forgottenUntil, end);
    }

    /** While this is on, an event waits for its count's save, so that two processes never both publish it. */
    public synchronized void holdEventsUntilSaved(boolean hold) {
        events.hold(hold);
    }

    /** The counts that have waited longest to be saved. */
    public synchronized Batch oldestUnsaved(int most) {
        return new Batch(unsaved.stream().limit(most).toList());
    }

    public synchronized void markSaved(Batch batch) {
        for (int i = 0; i < batch.counters.size(); i++) {
            UsageCounter counter = batch.counters.get(i);
            UsageRow saved = batch.differences.get(i);
            unsaved.remove(counter);
            counter.unsaved = false;
            if (counter.markSaved(saved)) {
                markUnsaved(counter);
            } else if (!untested.isEmpty()) {
                untested.remove(UsageHistory.Position.of(saved), counter);
            }
            events.publish(counter, saved.notified());
        }
    }

    public synchronized int unsaved() {
        return unsaved.size();
    }

    /** Frees the counters that ended too long ago to bear on the next period. It visits every key, so it takes time. */
    public void sweep(long time) {
        for (UsageTable table : tables.values()) {
            table.counters()
                    .filter(counter ->
                            counter.period.end() <= time - table.quota.per().longestSeconds())
                    .forEach(counter -> forget(table, counter, time));
            table.freeUnusedMemory();
        }
    }

    private synchronized void forget(UsageTable table, UsageCounter counter, long time) {
        table.remove(counter, time);
    }
}
