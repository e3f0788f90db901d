package io.github.headgate.core.model;

import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.model.NaiveCall.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the model's requests have spent. What they hold is found by looking at each of them. Times are in milliseconds.
 */
final class NaiveCounts {

    private static final long HOUR = 3_600_000;

    final List<NaiveCall> calls = new ArrayList<>();

    /** The calls that wait, in the order in which they began to. */
    final List<NaiveCall> waiting = new ArrayList<>();

    long now;

    private final Map<List<Object>, Long> fullAt = new HashMap<>();
    private final Map<String, Long> used = new HashMap<>();

    long debt(String key, Window window) {
        return Math.max(0, fullAt.getOrDefault(List.of(key, window), 0L) - now);
    }

    long used(String key) {
        return used.getOrDefault(key, 0L);
    }

    long held(String key) {
        return calls.stream()
                .flatMap(call -> call.entries.stream())
                .filter(entry -> entry.open && entry.key.equals(key))
                .mapToLong(entry -> entry.amount)
                .sum();
    }

    List<NaiveCall> queue(String key) {
        return waiting.stream().filter(call -> call.awaited.key.equals(key)).toList();
    }

    /** @param bodyRead whether the prompt is known */
    Entry test(NaiveCall call, Placement route, NaiveLimit limit, boolean bodyRead) {
        Entry entry = new Entry(limit, limit.keyOf(call.client, route));
        long prompt = bodyRead ? call.client.prompt() : 1;
        long need = limit.countsTokens()
                ? Math.min(limit.size(), bodyRead ? prompt + call.client.declared() : 1)
                : limit.cost();
        entry.amount = limit.charge() == null || limit.countsTokens() ? need : 0;
        entry.due = now;
        if (limit.countsTokens() && prompt / 2 > limit.size()) {
            entry.refusal = Reason.NEVER_FITS;
        } else if (limit.options() instanceof RateRule rule) {
            testRate(entry, rule, need);
        } else if (limit.isQuota()) {
            testQuota(entry, limit.countsTokens() ? Math.min(limit.size(), prompt) : need, need);
        } else {
            testRoom(call, entry);
        }
        return entry;
    }

    private void testRate(Entry entry, RateRule rule, long need) {
        long wait = rule.windows().stream()
                .mapToLong(window -> debt(entry.key, window)
                        + (need - window.burst()) * window.per().toMillis())
                .max()
                .orElseThrow();
        if (wait > entry.limit.maxWait()) {
            long reserved = entry.limit.countsTokens()
                    ? held(entry.key) * rule.windows().get(0).per().toMillis()
                    : 0;
            entry.refusal = Reason.OVER_RATE;
            entry.retry = wait - reserved > entry.limit.maxWait() ? wait : 1;
        } else if (wait > 0) {
            entry.waits = true;
            entry.due = now + wait;
        }
    }

    private void testQuota(Entry entry, long input, long need) {
        long left = entry.limit.size() - used(entry.key);
        long reserved = entry.limit.countsTokens() ? held(entry.key) : 0;
        if (input > left || (reserved > 0 && reserved + need > left)) {
            entry.refusal = Reason.OVER_QUOTA;
            entry.retry = input > left ? HOUR - now : 1;
        }
    }

    private void testRoom(NaiveCall call, Entry entry) {
        NaiveLimit limit = entry.limit;
        List<NaiveCall> queue = queue(entry.key);
        // Nobody is ahead of a request that was woken to take a place, or that the limiter has chosen among its
        // waiters.
        boolean next = limit.isPermit()
                ? queue.contains(call)
                : !limit.isDry() && waiting.contains(call) && call.awaited.limit.isPlace();
        long ahead =
                next ? 0 : queue.stream().filter(other -> !other.equals(call)).count();
        if (held(entry.key) + ahead >= limit.size()) {
            entry.waits = limit.maxWait() > 0
                    && !limit.isDry()
                    && !(limit.isPermit() && call.deadlines.containsKey(limit.id()));
            entry.refusal = entry.waits ? null : limit.isPermit() ? Reason.SHED : Reason.OVER_IN_FLIGHT;
        }
    }

    void take(Entry entry) {
        entry.open = true;
        spend(entry, upfront(entry));
    }

    /** A quota of tokens only reserves. */
    private static long upfront(Entry entry) {
        return entry.limit.isQuota() && entry.limit.countsTokens() ? 0 : entry.amount;
    }

    /** Leaves the entry having spent {@code cost} in all. */
    void settle(Entry entry, long cost) {
        entry.open = false;
        entry.closed = true;
        long refund = upfront(entry) - cost;
        spend(entry, -refund);
        if (refund > 0 && entry.limit.options() instanceof RateRule rule) {
            queue(entry.key).stream()
                    .filter(other -> other.awaited.due > entry.due)
                    .forEach(other -> other.awaited.due -=
                            refund * rule.windows().get(0).per().toMillis());
        }
    }

    private void spend(Entry entry, long amount) {
        if (entry.limit.options() instanceof RateRule rule) {
            for (Window window : Set.copyOf(rule.windows())) {
                fullAt.put(
                        List.of(entry.key, window),
                        now + debt(entry.key, window) + amount * window.per().toMillis());
            }
        } else if (entry.limit.isQuota()) {
            used.merge(entry.key, amount, Long::sum);
        }
    }

    /** The time at which a call that waits has to go on or give up, if nothing else happens. */
    long nextEventOf(NaiveCall call) {
        Entry awaited = call.awaited;
        boolean first = queue(awaited.key).indexOf(call) == 0;
        if (awaited.limit.isRate()) {
            return first ? Math.max(awaited.due, awaited.notBefore) : Long.MAX_VALUE;
        }
        return first && held(awaited.key) < awaited.limit.size() ? now : call.deadlines.get(awaited.limit.id());
    }
}
