package io.github.headgate.core.rate;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The scratch space of one check, reused by its thread so that a check allocates only its answer.
 *
 * <p>It holds primitives alone: a reference stored in a long-lived object costs a collector barrier, and would keep an
 * old generation alive.
 */
final class Worksheet implements AutoCloseable {

    /** Each rule of a request holds a monitor, and so a stack frame. */
    static final int MAX_RULES = 1024;

    private static final ThreadLocal<Worksheet> OWN = ThreadLocal.withInitial(Worksheet::new);

    /** One rule's part in the check. */
    static final class Line {
        int rule;
        long key;
        double factor;
        boolean dryRun;

        /** What a passing request spends now; zero for a rule that is only tested. */
        long amount;

        /** The instances among which the quota is divided. */
        int sharedBy;
        /** What the shared store says is spent in each window. Set only on a sheet that is not reused. */
        @Nullable
        List<Double> told;

        int slot;
        boolean refuses;
    }

    private Line[] lines = {};
    private int[] lockOrder = {};
    private int size;
    private boolean inUse;

    static Worksheet open() {
        Worksheet own = OWN.get();
        // A caller's own code may run a check from inside one.
        Worksheet sheet = own.inUse ? new Worksheet() : own;
        sheet.inUse = true;
        return sheet;
    }

    @Override
    public void close() {
        size = 0;
        inUse = false;
    }

    /** Adds a rule after those of higher precedence, unless it is already here. */
    void add(Rule rule, long key, double factor, boolean dryRun, long amount, int sharedBy) {
        int place = size;
        while (place > 0 && inLockOrder(place - 1).rule >= rule.index()) {
            place--;
        }
        if (place < size && inLockOrder(place).rule == rule.index()) {
            return;
        }
        if (size == lines.length) {
            grow();
        }
        for (int i = size; i > place; i--) {
            lockOrder[i] = lockOrder[i - 1];
        }
        lockOrder[place] = size;
        Line line = lines[size++];
        line.rule = rule.index();
        line.key = key;
        line.factor = factor;
        line.dryRun = dryRun;
        line.amount = amount;
        line.sharedBy = sharedBy;
    }

    private void grow() {
        if (size == MAX_RULES) {
            throw new IllegalStateException("More than " + MAX_RULES + " rate limits apply to one request");
        }
        lines = Arrays.copyOf(lines, Math.max(4, size * 2));
        lockOrder = Arrays.copyOf(lockOrder, lines.length);
        for (int i = size; i < lines.length; i++) {
            lines[i] = new Line();
        }
    }

    int size() {
        return size;
    }

    Line inPrecedence(int i) {
        return lines[i];
    }

    Line inLockOrder(int i) {
        return lines[lockOrder[i]];
    }
}
