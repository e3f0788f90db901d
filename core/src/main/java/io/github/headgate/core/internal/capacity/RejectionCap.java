package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.law.Sample;
import io.github.headgate.core.signal.Outcome;

/**
 * A cap on the limit for an upstream that refuses at once when it is full, and so shows no queue.
 *
 * <p>The cap sits just under the number in flight at which refusals begin. It is raised on trial by steps that
 * double, and a few errors in the added places take the step back.
 */
final class RejectionCap {

    private static final int NONE = Integer.MAX_VALUE;
    private static final int STRIKES = 3;
    private static final int PAUSE_WINDOWS = 2;

    private int cap = NONE;
    private int proven = NONE;
    private int step = 1;
    private int strikes;
    private int pause;

    int cap() {
        return cap;
    }

    void onSample(Sample sample) {
        if (cap > proven && sample.level() > proven) {
            strikes = sample.outcome() == Outcome.ERROR ? strikes + 1 : Math.max(0, strikes - 1);
            if (strikes == STRIKES) {
                settleAt(proven);
            }
        }
    }

    /** Moves the cap, but never above {@code wanted}, the limit that latency alone would allow. */
    void onWindow(SampleWindow window, double toleratedShare, int wanted) {
        int refusalLevel = window.refusalLevel(toleratedShare);
        if (refusalLevel > 0) {
            settleAt(Math.min(cap, refusalLevel - 1));
        } else if (pause > 0) {
            pause--;
        } else if (cap < wanted && window.shedShare() > 0) {
            proven = cap;
            cap = (int) Math.min(wanted, (long) cap + step);
            step = 2 * (cap - proven);
        }
    }

    private void settleAt(int level) {
        cap = level;
        proven = level;
        step = 1;
        strikes = 0;
        pause = PAUSE_WINDOWS;
    }
}
