package io.github.headgate.core.rate;

import java.util.List;

/**
 * What {@link Check} does, for a request that meets one {@linkplain Rule#isPlain plain} rule and no other.
 *
 * <p>One lock needs no worksheet, and a key that is known to be throttled needs no lock, so threads that refuse one
 * hammering client do not wait for each other.
 */
final class LoneCheck {

    private LoneCheck() {}

    static Evaluation run(Rule rule, long key, double factor, Terms terms, long now) {
        Segment segment = rule.table().segmentFor(key);
        Segment.Throttled known = segment.throttled(key);
        if (known != null && known.until() - now > 0) {
            return limited(rule, known.quota(), known.until() - now);
        }
        synchronized (segment) {
            return decide(rule, segment, key, factor, terms, segment.clamp(now));
        }
    }

    private static Evaluation decide(Rule rule, Segment segment, long key, double factor, Terms terms, long now) {
        int slot = segment.find(key);
        Gcra[] windows = segment.windows();
        Gcra slowest = windows[0];
        long wait = slowest.waitFor(segment.debt(slot, 0, now));
        for (int window = 1; window < windows.length; window++) {
            long own = windows[window].waitFor(segment.debt(slot, window, now));
            if (own > wait) {
                wait = own;
                slowest = windows[window];
            }
        }
        if (wait > 0) {
            segment.noteRefusal(key, slowest.quota(), now + wait);
            return limited(rule, slowest.quota(), wait);
        }
        if (!terms.openGate(List.of())) {
            return new Evaluation.GateClosed(List.of());
        }
        long cost = rule.options().cost();
        Gcra tightest = windows[0];
        long itsDebt = tightest.afterSpending(segment.debt(slot, 0, now), cost, factor);
        long least = tightest.remaining(itsDebt, factor);
        for (int window = 1; window < windows.length; window++) {
            long debt = windows[window].afterSpending(segment.debt(slot, window, now), cost, factor);
            long remaining = windows[window].remaining(debt, factor);
            if (remaining < least) {
                tightest = windows[window];
                least = remaining;
                itsDebt = debt;
            }
        }
        segment.spend(key, slot, cost, factor, now);
        return new Evaluation.Admitted(tightest.quota(), least, Gcra.toNanos(itsDebt), List.of());
    }

    private static Evaluation limited(Rule rule, Quota quota, long wait) {
        return new Evaluation.Limited(quota, Gcra.toNanos(wait), rule.alone().names, List.of());
    }
}
