package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import org.jspecify.annotations.Nullable;

/** Searches for the least number in flight that gets the most done. */
final class LimitSearch {

    private enum State {
        DRAINING,
        CUTTING,
        RAISING,
        HOLDING,
        TRIMMING
    }

    private static final double HEADROOM = 1.25;
    private static final double SPARE = 1.5;
    private static final int FEWEST_WHILE_DRAINING = 4;
    private static final double TRIM = 0.7;
    private static final double RAISE = 1.4;
    private static final double PRECISION = 0.03;
    private static final double MOST_ANSWERS = 400;
    private static final double LOST = 0.2;
    private static final double GAIN = 0.06;
    private static final double SURPRISE = 0.35;
    private static final double SURE = 3;
    private static final double QUEUED = 2;
    private static final double UNQUEUED = 1.15;
    private static final double FLAT = 0.75;
    private static final double MOST_PATIENCE = 0.3;
    private static final int SHORTEST_REST = 4;
    private static final int LONGEST_REST = 32;

    private AdaptiveConcurrencyLimitOptions options;
    private State state;
    private int limit;
    private String reason;
    private @Nullable Drain drain;
    private MeasurementWindow window = new MeasurementWindow(0);

    /** What the present level is compared with, and the limit to go back to. */
    private @Nullable Measurement reference;

    private int referenceLimit;
    private double drainSlowdown;
    private double unqueuedSlowdown = 1;
    private boolean baselineHolds = true;
    private boolean climbing;
    private boolean trimNext = true;
    private int rest = SHORTEST_REST;
    private int windowsToProbe;
    private double falseAlarmSlowdown;

    private LimitSearch(AdaptiveConcurrencyLimitOptions options, State state, int limit, String reason) {
        this.options = options;
        this.state = state;
        this.limit = options.clamp(limit);
        this.reason = reason;
    }

    static LimitSearch startingAt(AdaptiveConcurrencyLimitOptions options) {
        LimitSearch search = new LimitSearch(options, State.HOLDING, options.initialLimit(), "the initial limit");
        search.baselineHolds = false;
        return search;
    }

    static LimitSearch draining(AdaptiveConcurrencyLimitOptions options, int earlier, int counted, long now) {
        LimitSearch search = new LimitSearch(
                options,
                State.DRAINING,
                Math.max(counted, FEWEST_WHILE_DRAINING),
                "calls are piling up at the upstream");
        search.drain = new Drain(earlier, counted, now);
        return search;
    }

    void reconfigure(AdaptiveConcurrencyLimitOptions fresh) {
        options = fresh;
        limit = fresh.clamp(limit);
    }

    int limit() {
        return limit;
    }

    String reason() {
        return reason;
    }

    boolean isLimitKnown() {
        return state != State.DRAINING && state != State.CUTTING && !climbing;
    }

    boolean isMostlyUndrained(int earlier) {
        return drain != null && drain.isMostlyUndrained(earlier);
    }

    double falseAlarmSlowdown() {
        return falseAlarmSlowdown;
    }

    void onAnswer(Answer answer, int earlier, long now) {
        if (drain != null) {
            drain.add(answer, now);
            limit = options.clamp(Math.max(FEWEST_WHILE_DRAINING, withHeadroom(drain.throughput())));
            if (drain.isOver(earlier, answer.patience(), now)) {
                drainSlowdown = drain.slowdown();
                reference = drain.measurement();
                drain = null;
                move(State.CUTTING, limit, "testing whether the delay was a queue");
            }
            return;
        }
        if (answer.level() == 0) {
            return;
        }
        window.add(answer);
        if (!window.isUsable()) {
            return;
        }
        Measurement measured = window.measurement();
        Measurement before = reference == null ? measured : reference;
        boolean precise = (measured.error() <= PRECISION && window.rounds() >= 2 && window.count() >= 32)
                || (window.count() >= MOST_ANSWERS);
        switch (state) {
            case CUTTING -> afterCut(before, measured, precise);
            case RAISING -> afterRaise(before, measured, precise);
            case TRIMMING -> afterTrim(before, measured, precise);
            default -> hold(before, measured, precise);
        }
    }

    private void afterCut(Measurement before, Measurement now, boolean precise) {
        boolean slow = now.slowdown() * (1 - SURE * now.error()) > QUEUED * unqueuedSlowdown;
        boolean lost = now.gainOver(before) < -LOST - (precise ? 1 : SURE) * now.noise(before);
        if (!precise && !slow && !lost && now.error() > 2 * PRECISION) {
            return;
        }
        if (lost && drainSlowdown > 0 && now.slowdown() > FLAT * drainSlowdown) {
            falseAlarmSlowdown = now.slowdown();
            return;
        }
        drainSlowdown = 0;
        rest = SHORTEST_REST;
        baselineHolds = !(lost || slow) || !now.saturated();
        if (!baselineHolds) {
            unqueuedSlowdown = now.slowdown();
            climbing = true;
            probe(State.RAISING, now, Math.max(2 * limit, withHeadroom(before.throughput() * now.slowdown())));
        } else {
            trimNext = true;
            settle(now, limit, "the delay was a queue");
            windowsToProbe = 0;
        }
    }

    private void afterRaise(Measurement before, Measurement now, boolean precise) {
        double gain = now.gainOver(before);
        double noise = now.noise(before);
        if (!precise && gain < GAIN + SURE * noise && gain > -SURE * noise) {
            return;
        }
        double step = Math.log(now.level() / before.level());
        boolean flat = gain > FLAT * step;
        boolean tooSlow = now.patienceUsed() > MOST_PATIENCE && !flat;
        if (!tooSlow && gain > GAIN + (climbing ? 0 : noise)) {
            rest = SHORTEST_REST;
            if (now.saturated() && mayRaise(now)) {
                climbing |= flat && now.slowdown() < UNQUEUED * unqueuedSlowdown;
                probe(State.RAISING, now, raised());
            } else {
                settle(now, limit, "more in flight got more done");
            }
        } else if (!tooSlow && (climbing ? gain > 0 : !now.saturated() && flat)) {
            settle(now, limit, "more in flight got more done");
        } else {
            settle(before, referenceLimit, "more in flight got no more done");
        }
    }

    private void afterTrim(Measurement before, Measurement now, boolean precise) {
        double gain = now.gainOver(before);
        double noise = now.noise(before);
        if (!precise && gain > -GAIN - SURE * noise) {
            return;
        }
        if (gain > -GAIN + noise && now.saturated() && lowered() < limit) {
            int kept = gain > GAIN ? limit : trimmedFrom;
            probe(State.TRIMMING, now, lowered());
            trimmedFrom = kept;
            return;
        }
        unqueuedSlowdown = Math.min(unqueuedSlowdown, now.slowdown());
        int enough = Math.max(referenceLimit, withHeadroom(before.throughput() * now.slowdown()));
        int to = Math.min(trimmedFrom, enough);
        settle(to == referenceLimit ? before : null, to, "fewer in flight got less done");
    }

    private int trimmedFrom;

    private void hold(Measurement before, Measurement now, boolean precise) {
        double change = Math.log(now.slowdown() / before.slowdown());
        double noise = now.noise(before);
        if (change > SURPRISE + SURE * noise && now.gainOver(before) < -SURPRISE / 2) {
            reference = now;
            int to = Math.min(lowered(), withHeadroom(now.throughput() * unqueuedSlowdown));
            move(State.CUTTING, to, "testing whether the delay is a queue");
            return;
        }
        boolean quicker = change < -SURPRISE / 2 - SURE * noise;
        if (!precise && !quicker) {
            return;
        }
        boolean unqueued = now.slowdown() < UNQUEUED * unqueuedSlowdown;
        boolean due = --windowsToProbe < 0;
        reference = reference == null ? now : reference;
        window = new MeasurementWindow(0);
        if (!now.saturated()) {
            windowsToProbe = 0;
            if (quicker) reference = now;
        } else if (mayRaise(now) && (quicker || (due && (unqueued || !trimNext || !baselineHolds)))) {
            trimNext = true;
            probe(State.RAISING, now, raised());
        } else if (due && baselineHolds && lowered() < limit) {
            trimNext = false;
            trimmedFrom = limit;
            probe(State.TRIMMING, now, lowered());
        } else if (quicker) {
            reference = now;
        }
    }

    private boolean mayRaise(Measurement now) {
        return limit < options.maxLimit() && (!baselineHolds || now.slowdown() < QUEUED * unqueuedSlowdown);
    }

    private int raised() {
        return (int) Math.min(Integer.MAX_VALUE, Math.ceil((climbing ? 2 : RAISE) * limit));
    }

    private int lowered() {
        return options.clamp((int) Math.round(TRIM * limit));
    }

    private static int withHeadroom(double workers) {
        return (int) Math.round(HEADROOM * workers + SPARE);
    }

    private void probe(State kind, Measurement from, int to) {
        reference = from;
        referenceLimit = limit;
        move(
                kind,
                to,
                "testing whether " + (to > limit ? "more in flight get more" : "fewer in flight get as much")
                        + " done");
    }

    private void settle(@Nullable Measurement expected, int at, String why) {
        reference = expected;
        climbing = false;
        windowsToProbe = rest;
        rest = Math.min(LONGEST_REST, 2 * rest);
        move(State.HOLDING, at, why);
    }

    private void move(State next, int to, String why) {
        int before = limit;
        state = next;
        limit = options.clamp(to);
        reason = why;
        window = new MeasurementWindow(Math.max(before, limit));
    }
}
