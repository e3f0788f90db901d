package io.github.headgate.core.rate;

import java.util.List;

/**
 * The part of a check that runs under locks: test every window, ask the gate, then spend in all or in none.
 *
 * <p>Holding one segment of each rule throughout means that no other request ever sees a spend that is later undone.
 */
final class Check {

    enum Mode {
        /** Test, and spend if everything passes. */
        SPEND,
        /** Test only. */
        PEEK,
        /** Spend without testing, even into debt. */
        CHARGE
    }

    private final RuleBook rules;

    Check(RuleBook rules) {
        this.rules = rules;
    }

    Evaluation run(Worksheet sheet, Mode mode, Terms terms, long now) {
        return lockFrom(0, sheet, mode, terms, now);
    }

    private Evaluation lockFrom(int depth, Worksheet sheet, Mode mode, Terms terms, long now) {
        Worksheet.Line line = sheet.inLockOrder(depth);
        Segment segment = segmentOf(line);
        synchronized (segment) {
            line.slot = segment.find(line.key);
            long clamped = segment.clamp(now);
            if (depth + 1 < sheet.size()) {
                return lockFrom(depth + 1, sheet, mode, terms, clamped);
            }
            return mode == Mode.CHARGE ? commit(sheet, mode, List.of(), clamped) : decide(sheet, mode, terms, clamped);
        }
    }

    private Evaluation decide(Worksheet sheet, Mode mode, Terms terms, long now) {
        PolicyChain live = null;
        PolicyChain dry = null;
        Quota first = null;
        long longestWait = 0;
        for (int i = 0; i < sheet.size(); i++) {
            Worksheet.Line line = sheet.inPrecedence(i);
            Segment segment = segmentOf(line);
            Gcra[] windows = segment.windows();
            Quota slowest = null;
            long wait = 0;
            for (int window = 0; window < windows.length; window++) {
                long own = windows[window].waitFor(
                        debt(line, segment, window, now) + windows[window].reserve(line.sharedBy));
                if (own > wait) {
                    wait = own;
                    slowest = windows[window].quota();
                }
            }
            line.refuses = slowest != null;
            if (slowest != null && line.dryRun) {
                dry = PolicyChain.append(dry, rules.at(line.rule));
            } else if (slowest != null) {
                live = PolicyChain.append(live, rules.at(line.rule));
                first = first == null ? slowest : first;
                longestWait = Math.max(longestWait, wait);
            }
        }
        List<String> wouldReject = PolicyChain.namesOf(dry);
        if (first != null) {
            return new Evaluation.Limited(first, Gcra.toNanos(longestWait), PolicyChain.namesOf(live), wouldReject);
        }
        if (mode == Mode.SPEND && !terms.openGate(wouldReject)) {
            return new Evaluation.GateClosed(wouldReject);
        }
        return commit(sheet, mode, wouldReject, now);
    }

    /** Spends unless peeking, and finds the live window with the least remaining. */
    private Evaluation commit(Worksheet sheet, Mode mode, List<String> wouldReject, long now) {
        Quota tightest = null;
        long least = 0;
        long itsDebt = 0;
        for (int i = 0; i < sheet.size(); i++) {
            Worksheet.Line line = sheet.inPrecedence(i);
            if (line.dryRun && wouldReject.contains(rules.at(line.rule).policy())) {
                continue;
            }
            Segment segment = segmentOf(line);
            boolean spends = mode != Mode.PEEK && line.amount > 0;
            if (spends && line.told == null) {
                line.slot = segment.spend(line.key, line.slot, line.amount, line.factor, now);
            }
            Gcra[] windows = segment.windows();
            for (int window = 0; window < windows.length && !line.dryRun; window++) {
                long debt = debt(line, segment, window, now);
                if (spends && (line.slot == Slots.ABSENT || line.told != null)) {
                    debt = windows[window].afterSpending(debt, line.amount, line.factor);
                }
                long remaining = windows[window].remaining(debt + windows[window].reserve(line.sharedBy), line.factor);
                if (tightest == null || remaining < least) {
                    tightest = windows[window].quota();
                    least = remaining;
                    itsDebt = debt;
                }
            }
        }
        return new Evaluation.Admitted(tightest, least, Gcra.toNanos(itsDebt), wouldReject);
    }

    private static long debt(Worksheet.Line line, Segment segment, int window, long now) {
        List<Double> told = line.told;
        if (told == null) {
            return segment.debt(line.slot, window, now);
        }
        // A reload may have added a window while the store was answering.
        return window < told.size() ? segment.windows()[window].debtOf(told.get(window)) : 0;
    }

    private Segment segmentOf(Worksheet.Line line) {
        return rules.at(line.rule).table().segmentFor(line.key);
    }
}
