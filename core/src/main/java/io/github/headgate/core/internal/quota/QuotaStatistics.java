package io.github.headgate.core.internal.quota;

import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaTerms;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** What this instance has seen of one quota name, for operators. It outlives reloads. Safe for any thread. */
public final class QuotaStatistics {
    private static final int MOST_KEYS = 32;

    /** A key as its last request here left it. */
    public record KeyUsage(String key, Period period, long used, long limit) {
        double share() {
            return (double) used / (double) Math.max(1, limit);
        }
    }

    /** What a key must beat to enter a full sample, until the first period in the sample ends. */
    private record EntryBar(double share, long until) {}

    public final LongAdder spent = new LongAdder();
    public final LongAdder refused = new LongAdder();

    /** The requests that went by their address's overflow budget, because there was no room for their key. */
    public final LongAdder untracked = new LongAdder();

    private final Map<String, KeyUsage> fullest = new HashMap<>();
    private volatile EntryBar bar = new EntryBar(-1, 0);
    private final Set<String> sampled = ConcurrentHashMap.newKeySet();

    void note(QuotaTerms terms, Period period, long used, long limit) {
        KeyUsage usage = new KeyUsage(terms.key().shown(), period, used, limit);
        EntryBar current = bar;
        if (usage.share() > current.share() || terms.time() >= current.until() || sampled.contains(usage.key())) {
            enter(usage, terms.time());
        }
    }

    private synchronized void enter(KeyUsage usage, long time) {
        KeyUsage before = fullest.put(usage.key(), usage);
        sampled.add(usage.key());
        if (before != null && before.share() <= usage.share() && time < bar.until()) {
            return;
        }
        fullest.values().removeIf(each -> each.period().end() <= time);
        if (fullest.size() > MOST_KEYS) {
            fullest.remove(emptiest().key());
        }
        sampled.retainAll(fullest.keySet());
        bar = new EntryBar(
                fullest.size() < MOST_KEYS ? -1 : emptiest().share(),
                fullest.values().stream()
                        .mapToLong(each -> each.period().end())
                        .min()
                        .orElse(0));
    }

    private KeyUsage emptiest() {
        return Collections.min(fullest.values(), Comparator.comparingDouble(KeyUsage::share));
    }

    public synchronized void forget(String key) {
        fullest.remove(key);
        sampled.remove(key);
        bar = new EntryBar(-1, 0);
    }

    /** The keys that have used the largest share of their limits, the fullest first. */
    synchronized List<KeyUsage> fullestKeys(long time) {
        return fullest.values().stream()
                .filter(each -> time < each.period().end())
                .sorted(Comparator.comparingDouble(KeyUsage::share).reversed())
                .toList();
    }
}
