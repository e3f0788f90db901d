package io.github.headgate.core.internal.usage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The counts of the quotas with {@code store: local}. Requests read and change them in memory, and whoever keeps the usage
 * file collects the changes. Safe for any thread: one lock makes a request's claims atomic, and is held for a few
 * look-ups at a time.
 */
public final class LocalUsage implements UsageStore {
    /** While the file cannot be written, ended periods wait for it until so many counts are unsaved. */
    private static final int MOST_UNSAVED = 1_000_000;

    /** Counters share their periods, of which there are as many as zones and anchors. */
    private static final int MOST_SHARED_PERIODS = 10_000;

    private final Map<QuotaId, UsageTable> tables = new ConcurrentHashMap<>();
    private final Map<Period, Period> periods = new HashMap<>();
    private final Set<UsageCounter> unsaved = new LinkedHashSet<>();
    private final ThresholdListener listener;
    private final IntSupplier mostAnonymousKeys;

    /** @param mostAnonymousKeys for each quota */
    public LocalUsage(ThresholdListener listener, IntSupplier mostAnonymousKeys) {
        this.listener = listener;
        this.mostAnonymousKeys = mostAnonymousKeys;
    }

    /** A claim that does not fit is about to be refused, so the limit counts as reached. */
    @Override
    public synchronized Usage peek(QuotaClaim claim) {
        Usage usage = usageOf(claim);
        UsageCounter counter =
                usage.fits() ? null : tableOf(claim.quota()).get(claim.key().id());
        if (counter != null && counter.period.equals(usage.period())) {
            notifyIfPassed(claim, counter, Math.max(counter.used, claim.limit()));
        }
        return usage;
    }

    @Override
    public synchronized CompletableFuture<List<Usage>> spend(List<QuotaClaim> claims) {
        List<Usage> usages = new ArrayList<>(claims.size());
        for (QuotaClaim claim : claims) {
            usages.add(peek(claim));
        }
        if (Usage.allFit(usages)) {
            for (int i = 0; i < claims.size(); i++) {
                add(claims.get(i), usages.get(i).period(), claims.get(i).amount());
            }
        }
        return CompletableFuture.completedFuture(usages);
    }

    @Override
    public synchronized CompletableFuture<List<Usage>> read(List<QuotaClaim> claims) {
        return CompletableFuture.completedFuture(
                claims.stream().map(this::usageOf).toList());
    }

    /** Once the next period has begun, a charge goes to that one and a refund is dropped. */
    @Override
    public synchronized void add(QuotaClaim claim, Period period, long amount) {
        UsageTable table = tableOf(claim.quota());
        UsageCounter counter = table.get(claim.key().id());
        if (amount <= 0 && (amount == 0 || counter == null || !counter.period.equals(period))) {
            return;
        }
        if (counter == null || counter.period.end() <= period.start()) {
            counter = open(table, claim, period, counter);
        }
        if (counter != null) {
            counter.used = Math.max(0, Math.min(Usage.MOST, counter.used + amount));
            counter.limit = claim.limit();
            counter.label = claim.key().label();
            markUnsaved(counter);
            notifyIfPassed(claim, counter, counter.used);
        }
    }

    @Override
    public synchronized CompletableFuture<Boolean> reset(QuotaClaim claim) {
        UsageCounter counter = tableOf(claim.quota()).get(claim.key().id());
        if (counter == null || counter.used == 0 || counter.period.end() <= claim.time()) {
            return CompletableFuture.completedFuture(false);
        }
        counter.used = 0;
        counter.notified = 0;
        markUnsaved(counter);
        return CompletableFuture.completedFuture(true);
    }

    private Usage usageOf(QuotaClaim claim) {
        UsageTable table = tableOf(claim.quota());
        UsageCounter counter = table.get(claim.key().id());
        if (counter == null) {
            return Usage.of(claim, claim.calendar().periodAt(Math.max(claim.time(), table.forgottenUntil)), 0);
        }
        Period period = claim.calendar().following(counter.period, claim.time());
        return Usage.of(claim, period, period.equals(counter.period) ? counter.used : 0);
    }

    /** Null if the key is anonymous and there is no room for it. */
    private @Nullable UsageCounter open(
            UsageTable table, QuotaClaim claim, Period period, @Nullable UsageCounter last) {
        if (last == null && claim.key().anonymous() && table.anonymousKeys() >= mostAnonymousKeys.getAsInt()) {
            UsageCounter victim = table.findVictim(claim.time());
            if (victim == null) {
                return null;
            }
            evict(table, victim, claim.time());
        }
        if (last != null && unsaved.size() >= MOST_UNSAVED) {
            unsaved.remove(last);
        }
        UsageCounter opened = new UsageCounter(table.quota, claim.key(), shared(period));
        table.put(opened);
        return opened;
    }

    /** An unfinished count leaves the file too, or a flood of keys would fill the disk. */
    private void evict(UsageTable table, UsageCounter victim, long time) {
        table.remove(victim, time);
        if (victim.period.end() > time && victim.everSaved) {
            victim.used = 0;
            markUnsaved(victim);
        } else if (victim.period.end() > time || unsaved.size() >= MOST_UNSAVED) {
            unsaved.remove(victim);
        }
    }

    private void notifyIfPassed(QuotaClaim claim, UsageCounter counter, long reached) {
        long threshold = claim.thresholdReached(reached);
        if (threshold > counter.notified) {
            listener.onPassed(claim, counter.period, counter.used, counter.notified, threshold);
            counter.notified = threshold;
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

    /** Takes a row from the file. A key's rows must come oldest first. */
    public synchronized void restore(UsageRow row) {
        UsageTable table = tableOf(row.quota());
        UsageCounter counter = new UsageCounter(table.quota, row.key(), shared(row.period()));
        counter.used = row.used();
        counter.limit = row.limit();
        counter.notified = row.notified();
        counter.everSaved = true;
        table.put(counter);
    }

    /** Notes that the file has rows up to this end which were not restored. */
    public synchronized void skipUntil(QuotaId quota, long end) {
        tableOf(quota).forgottenUntil = end;
    }

    /** The counts that have waited longest to be saved. An anonymous one of zero is to be deleted. */
    public synchronized List<UsageRow> takeUnsaved(int most) {
        List<UsageRow> rows = new ArrayList<>();
        for (Iterator<UsageCounter> rest = unsaved.iterator(); rest.hasNext() && rows.size() < most; rest.remove()) {
            UsageCounter counter = rest.next();
            counter.unsaved = false;
            counter.everSaved = true;
            rows.add(counter.toRow());
        }
        return rows;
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
        }
    }

    private synchronized void forget(UsageTable table, UsageCounter counter, long time) {
        table.remove(counter, time);
    }
}
