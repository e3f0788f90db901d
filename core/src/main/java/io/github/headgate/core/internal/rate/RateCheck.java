package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.KeyTableSegment;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.policy.Selector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One request's check against its rate limits, and what it found. Used by one thread at a time.
 *
 * <p>This is the locked step: lock the key's segment in every rule, test every window, take the permits, then spend in
 * all rules or in none. No other request ever sees a spend that is later undone.
 */
public final class RateCheck {

    /** Each rule of a request holds a monitor, and so a stack frame. */
    static final int MAX_RULES = 1024;

    private static final Comparator<Line> LOCK_ORDER =
            (one, other) -> Long.compare(one.table.lockRank, other.table.lockRank);

    public enum Result {
        PASSED,
        /** A live rule refuses. */
        LIMITED,
        /** The rules pass, but a concurrency permit was refused. */
        NO_PERMIT,
        /** A live rule needs the shared store, which is unreachable, and {@code on-failure} is {@code deny}. */
        STORE_UNREACHABLE
    }

    private enum Mode {
        /** Test, and spend if everything passes. */
        SPEND,
        /** Test only. */
        PEEK,
        /** Spend without testing, even into debt. */
        CHARGE
    }

    /** One rule's part in the check. */
    static final class Line {

        final CompiledRule rule;
        final long key;

        /** The rule's own table, or in an outage its ledger, which has a line of its own. */
        final KeyTable table;

        final double factor;
        final boolean dryRun;

        /** What a passing request spends now; zero for a rule that is only tested. */
        final long amount;

        /** The room that it must find: the rule's cost, or an estimate. */
        final long need;

        /** Null for a rule that makes nobody wait and reserves nothing. */
        final @Nullable StagedLine staged;

        /** The instances among which the quota is divided while the shared store is unreachable; otherwise 1. */
        final int sharedBy;
        /** The client's own multiple of the quota, which is part of {@link #factor} too. */
        final double scale;

        final Pricing pricing;
        final String service;

        /** What the shared store says is spent in each window. It takes the place of the local table. */
        @Nullable
        List<Double> spentInStore;

        KeyTableSegment segment;
        int slot;
        boolean refuses;
        private @Nullable Gcra slowest;

        Line(
                CompiledRule rule,
                KeyTable table,
                long key,
                PolicyRules policy,
                long amount,
                int sharedBy,
                double scale,
                double boost,
                @Nullable StagedLine staged) {
            this.staged = staged;
            this.need = staged == null || staged.demand == null ? rule.options().cost() : staged.demand.need();
            this.rule = rule;
            this.key = key;
            this.table = table;
            this.segment = table.segmentFor(key);
            double policyFactor = policy.factor();
            this.factor = policyFactor * scale / sharedBy;
            this.pricing = policyFactor >= 1 && boost == 1 ? Pricing.PLAIN : new Pricing(policyFactor, boost);
            this.scale = scale;
            this.service = policy.service();
            this.dryRun = policy.isDryRun();
            this.amount = amount;
            this.sharedBy = sharedBy;
        }

        boolean isInLedger() {
            return table != rule.table();
        }

        long debt(int window, long now) {
            if (spentInStore == null) {
                return segment.debt(slot, window, pricing, now);
            }
            // A reload may have added a window while the store was answering.
            return window < spentInStore.size() ? segment.windows()[window].debtOf(spentInStore.get(window)) : 0;
        }
    }

    /** In order of precedence. */
    final List<Line> lines = new ArrayList<>(2);

    private int rules;
    private Result result = Result.PASSED;
    private @Nullable Gcra window;
    private long limit;
    private long remaining;
    private long resetTicks;
    private long checkedAt;
    private List<String> violated = List.of();
    private List<String> overDryLimits = List.of();

    RateCheck() {}

    public Result result() {
        return result;
    }

    /**
     * After a pass, the live window with the least remaining, or null if no live rule applies. After a refusal, the
     * slowest window of the first rule that refuses.
     */
    public @Nullable Gcra window() {
        return window;
    }

    /** The burst of {@link #window}, for this consumer. */
    public long limit() {
        return limit;
    }

    /** How many more requests {@link #window} would pass now. */
    public long remaining() {
        return remaining;
    }

    /** After a pass, the time until {@link #window} is full. After a refusal, the longest wait of all refusing rules. */
    public long resetNanos() {
        return Gcra.toNanos(resetTicks);
    }

    /** The live policies that refuse, most specific first. */
    public List<String> violated() {
        return violated;
    }

    /** The name of the slowest window of each live rule that refuses. */
    public List<String> violatedWindows() {
        return lines.stream()
                .filter(line -> !line.dryRun)
                .flatMap(line -> Stream.ofNullable(line.slowest))
                .map(slowest -> slowest.quota().name())
                .toList();
    }

    /** The selectors of the policy's first rule that refuses, or would; null if none does. */
    public @Nullable List<Selector> refusingSelectors(String policy) {
        for (Line line : lines) {
            if (line.refuses && line.rule.policy().equals(policy)) {
                return line.rule.selectors();
            }
        }
        return null;
    }

    /** The dry-run policies whose rate limits would have refused, most specific first. */
    public List<String> overDryLimits() {
        return overDryLimits;
    }

    /** Takes in a check that the same request passed earlier, so that this one describes, refunds and settles both. */
    public void include(RateCheck earlier) {
        lines.addAll(0, earlier.lines);
        rules += earlier.rules;
        overDryLimits = Stream.concat(earlier.overDryLimits.stream(), overDryLimits.stream())
                .distinct()
                .toList();
        if (earlier.window != null && (window == null || earlier.remaining <= remaining)) {
            window = earlier.window;
            limit = earlier.limit;
            remaining = earlier.remaining;
            resetTicks = Math.max(0, earlier.resetTicks - Gcra.toTicks(checkedAt - earlier.checkedAt));
        }
    }

    /** Whether a shared rule was decided without the store. */
    boolean usesLedger() {
        return lines.size() > rules;
    }

    /** Whether the line spent, given that the check passed. */
    boolean pays(Line line) {
        return line.amount > 0 && !overDryLimits.contains(line.rule.policy());
    }

    void add(Line line) {
        if (!line.isInLedger() && ++rules > MAX_RULES) {
            throw new IllegalStateException("More than " + MAX_RULES + " rate limits apply to one request");
        }
        lines.add(line);
    }

    void spend(PermitStep permits, long nanos) {
        run(Mode.SPEND, permits, nanos);
    }

    void peek(long nanos) {
        run(Mode.PEEK, overDry -> true, nanos);
    }

    void charge(long nanos) {
        run(Mode.CHARGE, overDry -> true, nanos);
    }

    void denyForUnreachableStore(String policy) {
        result = Result.STORE_UNREACHABLE;
        violated = List.of(policy);
    }

    private void run(Mode mode, PermitStep permits, long nanos) {
        checkedAt = nanos;
        result = Result.PASSED;
        window = null;
        remaining = 0;
        resetTicks = 0;
        violated = List.of();
        overDryLimits = List.of();
        List<Line> inLockOrder = lines;
        if (lines.size() > 1) {
            inLockOrder = new ArrayList<>(lines);
            inLockOrder.sort(LOCK_ORDER);
        }
        lockFrom(0, inLockOrder, mode, permits, Gcra.toTicks(nanos));
    }

    private void lockFrom(int depth, List<Line> inLockOrder, Mode mode, PermitStep permits, long now) {
        if (depth == inLockOrder.size()) {
            decideUnderLocks(mode, permits, now);
            return;
        }
        Line line = inLockOrder.get(depth);
        while (true) {
            KeyTableSegment segment = line.segment;
            synchronized (segment) {
                KeyTableSegment successor = segment.mergedInto();
                if (successor == null) {
                    long clamped = segment.clamp(now);
                    line.slot = segment.find(line.key, line.pricing, clamped);
                    lockFrom(depth + 1, inLockOrder, mode, permits, clamped);
                    return;
                }
                line.segment = successor;
            }
        }
    }

    private void decideUnderLocks(Mode mode, PermitStep permits, long now) {
        for (int i = 0; mode != Mode.CHARGE && i < lines.size(); i++) {
            test(lines.get(i), now);
        }
        if (!violated.isEmpty()) {
            result = Result.LIMITED;
        } else if (!permits.tryAcquirePermits(overDryLimits)) {
            result = Result.NO_PERMIT;
        } else {
            for (int i = 0; i < lines.size(); i++) {
                commit(lines.get(i), mode != Mode.PEEK, now);
            }
        }
    }

    private void test(Line line, long now) {
        Gcra[] windows = line.segment.windows();
        Gcra slowest = null;
        long wait = 0;
        for (int i = 0; i < windows.length; i++) {
            long own = windows[i].waitFor(line.debt(i, now) + windows[i].reserve(line.need, line.sharedBy, line.scale));
            if (own > wait) {
                wait = own;
                slowest = windows[i];
            }
        }
        if (line.staged != null) {
            wait = line.staged.accept(line, slowest, wait, now);
            slowest = wait == 0 ? null : slowest;
        }
        line.refuses = slowest != null;
        line.slowest = slowest;
        if (line.refuses && line.dryRun) {
            overDryLimits = with(overDryLimits, line.rule.policy());
        } else if (line.refuses) {
            violated = with(violated, line.rule.policy());
            if (window == null && slowest != null) {
                window = slowest;
                limit = slowest.burstAt(line.scale);
                if (line.need > line.rule.options().cost()) {
                    // Too little for this request need not be nothing.
                    remaining = slowest.remaining(
                            line.debt(List.of(windows).indexOf(slowest), now), line.factor, line.scale);
                }
            }
            resetTicks = Math.max(resetTicks, wait);
        }
    }

    /** Spends in one rule, and notes its window if that has the least remaining so far. */
    private void commit(Line line, boolean maySpend, long now) {
        if (line.dryRun && overDryLimits.contains(line.rule.policy())) {
            return;
        }
        boolean spends = maySpend && line.amount > 0;
        if (spends && line.spentInStore == null) {
            line.slot = line.segment.spend(line.key, line.slot, line.amount, line.factor, line.pricing, now);
        }
        boolean tableShowsSpend = line.slot != KeyTableSegment.ABSENT && line.spentInStore == null;
        Gcra[] windows = line.segment.windows();
        for (int i = 0; i < windows.length && !line.dryRun; i++) {
            long debt = line.debt(i, now);
            if (spends && !tableShowsSpend) {
                debt = windows[i].afterSpending(debt, line.amount, line.factor);
            }
            long left = windows[i].remaining(
                    debt + windows[i].reserve(line.rule.options().cost(), line.sharedBy, line.scale),
                    line.factor,
                    line.scale);
            if (window == null || left < remaining) {
                window = windows[i];
                remaining = left;
                limit = window.burstAt(line.scale);
                resetTicks = debt;
            }
        }
    }

    /** The rules of one policy come together, so only the last name can be a repeat. */
    private static List<String> with(List<String> policies, String policy) {
        if (policies.isEmpty()) {
            return List.of(policy);
        }
        return policies.get(policies.size() - 1).equals(policy)
                ? policies
                : Stream.concat(policies.stream(), Stream.of(policy)).toList();
    }
}
