package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import org.jspecify.annotations.Nullable;

/**
 * Searches for the least number in flight that gets the most done.
 *
 * <p>With {@code slowdown = latency / baseline}, Little's law gives {@code throughput = in flight / slowdown}, in
 * workers. The first guess is {@code limit = (1.2 + spread / 4) x workers + 1.4}. Latency alone cannot tell a full
 * upstream from a slower one, so every move is a test, and is judged by the throughput that follows.
 *
 * <pre>
 * state     limit                  ends
 * DRAINING  the guess              when the calls sent before the limit are gone: to CUTTING
 * CUTTING   the guess              throughput kept: to HOLDING. Lost: back up to where it needs no more, and
 *                                  RAISING from there. Lost, and latency did not move: a false alarm
 * HOLDING   fixed                  latency jumps: to CUTTING. It falls, or a test is due: to RAISING or TRIMMING
 * RAISING   x 1.4, or 2 far off    throughput rose: kept, and again. Otherwise back, and to HOLDING
 * TRIMMING  x 0.7                  throughput kept: again. Otherwise back, with headroom, and to HOLDING
 * </pre>
 *
 * <p>Where gateways share an upstream, each gets more done by sending more, at the others' expense. So latency well
 * above the baseline stops all raising, unless a cut has shown that the upstream itself is slower under load.
 */
final class LimitSearch {

    private enum State {
        DRAINING,
        CUTTING,
        HOLDING,
        RAISING,
        TRIMMING
    }

    /** Covers the error of the guess, at little cost to an upstream that thrashes beyond its workers. */
    private static final double HEADROOM = 1.2;

    /** Calls that vary widely make the guess worse and a wait matter less, so each unit of spread adds this much. */
    private static final double HEADROOM_FOR_SPREAD = 0.25;

    private static final double MOST_SPREAD = 5;

    /** Added places, which matter only to a very small upstream. Each of several gateways adds them. */
    private static final double SPARE_PLACES = 1.4;

    /** Lost calls hide the upstream's pace, and fewer places than this would take long to measure it again. */
    private static final int FEWEST_AFTER_LOSS = 4;

    /** The steps of a test: large enough to show through the noise, and small enough to do little harm. */
    private static final double RAISE = 1.4;

    private static final double TRIM = 0.7;

    /** The step while the limit is known to be far too low. */
    private static final double CLIMB = 2;

    /** A raise is worth its delay if throughput gains this much. These three are logarithms: 0.06 is about 6%. */
    private static final double WORTHWHILE_GAIN = 0.06;

    /** A trim below the upstream's workers loses 0.36, so one that loses less than this was above them. */
    private static final double HARMLESS_LOSS = 0.1;

    /** The throughput before a cut is known only roughly, so a cut is wrong only if it loses this much. */
    private static final double WRONG_CUT_LOSS = 0.15;

    /** A difference of so many standard errors is acted on before the measurement is precise. */
    private static final double SURE = 2.5;

    /** Half the worthwhile gain. A cut is judged at twice this error, since every moment of a wrong one costs. */
    private static final double PRECISE_ERROR = 0.03;

    /** Calls that vary widely never get that precise, so a measurement also ends after so many rounds. */
    private static final double MOST_ROUNDS = 30;

    /** Or so many, or so many answers, while the limit may be far too low. */
    private static final double MOST_ROUNDS_IN_A_HURRY = 8;

    private static final double MOST_ANSWERS_IN_A_HURRY = 300;

    /** Two slowdowns within this ratio are the same, as far as can be measured. */
    private static final double SAME = 1.15;

    /** Headroom and one raise explain a slowdown up to this. More is a long queue, or a slower upstream. */
    private static final double QUEUED = 1.8;

    /** The tests of several gateways together stay under this slowdown, so that they do not alarm each other. */
    private static final double ALARMING = 2.5;

    /** Callers often give up well before the timeout, so no raise is tried beyond this share of their patience. */
    private static final double PATIENCE_TO_RAISE = 0.15;

    /** Beyond this share there is no headroom, and at twice this share a raise is undone whatever it gained. */
    private static final double PATIENCE_AT_RISK = 0.22;

    /** A trim that lowers the slowdown by less than this ratio removed no queue, so there may be room for a raise. */
    private static final double FLAT = 1.1;

    /** A limit that has been full for this share of the callers' patience is under more than a burst. */
    private static final double LASTING = 0.5;

    private final ProbeSchedule schedule = new ProbeSchedule();
    private AdaptiveConcurrencyLimitOptions options;
    private State state = State.HOLDING;
    private int limit;
    private String reason = "the initial limit";
    private boolean atInitialLimit;
    private long now;

    /** Set from an alarm until its cut has been judged. */
    private @Nullable DrainMeasurement drain;

    private @Nullable MeasurementWindow window;

    /** What the present limit is compared with, and the limit to go back to. */
    private @Nullable Measurement reference;

    private int referenceLimit;

    /** The limit to which a run of trims returns at most. */
    private int trimmedFrom;

    /** The throughput that the run has cost so far, since small losses add up. */
    private double trimLoss;

    /** The slowdown with no queue. It is 1 for as long as the baselines are right. */
    private double unqueued = 1;

    private boolean slowerUnderLoad;
    private boolean climbing;

    /** Whether a cut has left latency high and unexplained, so that only a raise can tell if it is a queue. */
    private boolean unexplained;

    /** Whether the last measurement saw latency jump. A pause looks the same, so a second one must confirm it. */
    private boolean jumped;

    private boolean trimmed;
    private boolean raised;
    private long saturatedSince;
    private double falseAlarmSlowdown;

    LimitSearch(AdaptiveConcurrencyLimitOptions options) {
        this.options = options;
        limit = options.minLimit();
    }

    static LimitSearch fromInitialLimit(AdaptiveConcurrencyLimitOptions options) {
        LimitSearch search = new LimitSearch(options);
        search.limit = options.initialLimit();
        search.atInitialLimit = true;
        search.slowerUnderLoad = true;
        return search;
    }

    /** Starts afresh, as more endpoints have become congested. */
    void startDraining(DrainMeasurement started) {
        drain = started;
        state = State.DRAINING;
        reason = "calls are piling up at the upstream";
        referenceLimit = limit;
        limit = options.clamp(Math.max(limit, withHeadroom(1, 0)));
        unqueued = 1;
        slowerUnderLoad = false;
        climbing = false;
        trimmed = false;
        raised = false;
    }

    void onAnswer(CallResult answer, Load load) {
        now = load.now();
        falseAlarmSlowdown = drain == null ? 0 : drain.falseAlarmSlowdown(answer, limit);
        if (drain != null && state == State.DRAINING) {
            whileDraining(drain, answer, load);
            return;
        }
        window = window == null ? new MeasurementWindow(0, now) : window;
        window.add(answer, load);
        if (!window.isUsable()) {
            return;
        }
        Measurement measured = window.measurement();
        Measurement before = reference == null ? measured : reference;
        boolean precise = isPrecise(window, measured);
        switch (state) {
            case CUTTING -> afterCut(before, measured, precise);
            case RAISING -> afterRaise(before, measured, precise);
            case TRIMMING -> afterTrim(before, measured, precise);
            default -> whileHolding(before, measured, precise, answer.patience());
        }
    }

    private boolean isPrecise(MeasurementWindow current, Measurement measured) {
        double error = state == State.CUTTING ? 2 * PRECISE_ERROR : PRECISE_ERROR;
        if (measured.error() <= error && current.rounds() >= 2) {
            return true;
        }
        return isLimitKnown()
                ? current.rounds() >= MOST_ROUNDS
                : current.rounds() >= MOST_ROUNDS_IN_A_HURRY || current.count() >= MOST_ANSWERS_IN_A_HURRY;
    }

    private void whileDraining(DrainMeasurement running, CallResult answer, Load load) {
        running.add(answer, now);
        // If the answers are as quick as before, the newly congested endpoint has not slowed the others.
        int floor = Math.max(
                running.slowdown() < QUEUED ? referenceLimit : 0, running.hasLostCalls() ? FEWEST_AFTER_LOSS : 0);
        limit = options.clamp(Math.max(floor, withHeadroom(Math.max(1, running.workers()), running.spread())));
        if (running.isOver(load.earlier(), limit, answer.patience(), now)) {
            reference = running.measurement();
            referenceLimit = (int) reference.level();
            saturatedSince = now;
            move(State.CUTTING, limit, "testing whether the delay was a queue");
        }
    }

    private void afterCut(Measurement before, Measurement after, boolean precise) {
        double sure = precise ? 1 : SURE;
        boolean lost = after.gainOver(before) < -WRONG_CUT_LOSS - sure * after.noise(before);
        // Lost calls spoil the measurement before the cut, so latency alone must tell.
        boolean stillSlow = drain != null
                && drain.hasLostCalls()
                && !after.looksQueued()
                && after.slowdown() * (1 - sure * after.error()) > ALARMING;
        if (after.saturated() && (lost || stillSlow)) {
            undoCut(before, after);
        } else if (after.saturated() && !showsQueue(after, precise ? 0 : 2 * after.error()) && !beatsBaseline(after)) {
            test(State.RAISING, after, RAISE * limit);
        } else if (precise && after.saturated() && after.slowdown() > QUEUED && mayRaise(after)) {
            test(State.RAISING, after, RAISE * limit);
        } else if (precise) {
            // Baselines that were learned under overload are too high, and the headroom probably holds a queue.
            unqueued = beatsBaseline(after) ? after.slowdown() / RAISE : unqueued;
            hold(after, limit, "the delay was a queue");
            schedule.hurry(ProbeSchedule.Probe.TRIM);
        }
    }

    private void undoCut(Measurement before, Measurement after) {
        boolean stretched = drain != null && !after.looksQueued();

        // The workers that the upstream had before the cut, if the present latency is its own.
        double workers = before.throughput() * after.slowdown();
        boolean tight = after.looksQueued() || after.patienceUsed() > PATIENCE_AT_RISK;
        int enough = Math.max(limit, tight ? (int) Math.round(workers + 1) : withHeadroom(workers, after.spread()));
        unexplained = false;
        if (stretched && after.slowdown() > QUEUED) {
            slowerUnderLoad = true;
            unqueued = after.slowdown();
            climbing = true;
            test(State.RAISING, after, Math.max(enough, (tight ? RAISE : CLIMB) * limit));
        } else {
            unexplained = after.slowdown() > ALARMING * unqueued;
            hold(null, Math.min(enough, referenceLimit), "fewer in flight got less done");
            schedule.hurry(ProbeSchedule.Probe.RAISE);
        }
    }

    private void afterRaise(Measurement before, Measurement after, boolean precise) {
        double gain = after.gainOver(before);
        double noise = after.noise(before);
        boolean tooSlow = after.patienceUsed() > 2 * PATIENCE_AT_RISK;
        if (!precise && !tooSlow && after.saturated() && Math.abs(gain - WORTHWHILE_GAIN) < SURE * noise) {
            return;
        }
        boolean free = after.slowdown() < SAME * before.slowdown() || !showsQueue(after, 0);
        boolean gained = gain > WORTHWHILE_GAIN + (climbing || free ? 0 : noise);
        // In doubt, a limit that was too low errs on the high side, which costs delay but no throughput.
        boolean welcome = gained || (climbing && gain > -noise / 2) || (!after.saturated() && mayRaise(after));
        if (!free && (tooSlow || !welcome || (unexplained && !mayRaise(before)))) {
            unexplained = false;
            raised = true;
            hold(before, referenceLimit, "more in flight got no more done");
            if (!trimmed && !slowerUnderLoad) {
                schedule.hurry(ProbeSchedule.Probe.TRIM);
            }
        } else if (gained
                && after.saturated()
                && limit < options.maxLimit()
                && (free || ((climbing || !after.looksQueued()) && mayRaise(after)))) {
            climbing |= !showsQueue(after, 0);
            test(State.RAISING, after, (climbing && after.patienceUsed() < PATIENCE_AT_RISK ? CLIMB : RAISE) * limit);
        } else {
            hold(after, limit, "more in flight got more done");
            if (gained && !slowerUnderLoad) {
                schedule.hurry(ProbeSchedule.Probe.RAISE);
            }
        }
    }

    private void afterTrim(Measurement before, Measurement after, boolean precise) {
        double gain = after.gainOver(before);
        double noise = after.noise(before);
        if (!precise && Math.abs(gain + HARMLESS_LOSS) < SURE * noise) {
            return;
        }
        unqueued = Math.min(unqueued, after.slowdown() * (1 + after.error()));
        trimLoss = Math.max(0, trimLoss) - gain;
        if (trimLoss < HARMLESS_LOSS - noise / 2 && after.saturated() && canTrim()) {
            // An upstream that thrashes does more with fewer, and should get no headroom above that.
            trimmedFrom = gain > WORTHWHILE_GAIN + noise / 2 ? limit : referenceLimit;
            test(State.TRIMMING, after, TRIM * limit);
            return;
        }
        // Latency that a trim does not lower may be no queue at all.
        unexplained = after.slowdown() >= before.slowdown() && !mayRaise(before) && !after.looksQueued();
        int enough = before.patienceUsed() > PATIENCE_AT_RISK
                ? referenceLimit
                : Math.max(referenceLimit, withHeadroom(before.throughput() * after.slowdown(), after.spread()));
        int to = Math.min(trimmedFrom, enough);
        hold(to == referenceLimit ? before : null, to, "fewer in flight got less done");
        if (before.slowdown() < FLAT * after.slowdown()
                && after.saturated()
                && to == trimmedFrom
                && to == referenceLimit) {
            raiseIfUseful(before);
        }
    }

    private void whileHolding(Measurement before, Measurement after, boolean precise, double patience) {
        double change = Math.log(after.slowdown() / before.slowdown());
        double doubt = SURE * after.noise(before);
        if (after.saturated() && change > Math.log(RAISE) + doubt && after.slowdown() > ALARMING * unqueued) {
            jumped = !jumped;
            window = new MeasurementWindow(limit, now);
            if (!jumped) {
                test(
                        State.CUTTING,
                        after,
                        Math.min(TRIM * limit, withHeadroom(after.throughput() * unqueued, after.spread())));
            }
            return;
        }
        boolean quicker = change < -Math.log(SAME) - doubt;
        if (!precise && !quicker) {
            return;
        }
        jumped = false;
        unqueued = Math.min(unqueued, SAME * after.slowdown() * (1 + SURE * after.error()));
        reference = reference == null || quicker ? after : reference;
        window = new MeasurementWindow(0, now);
        if (after.saturated()) {
            probeIfDue(after, quicker, unqueued < 1 || (double) (now - saturatedSince) > LASTING * patience);
            return;
        }
        saturatedSince = now;
        schedule.hurry(ProbeSchedule.Probe.RAISE);
        if (after.slowdown() < SAME * SAME * unqueued && !atInitialLimit) {
            limit = options.clamp(Math.max(limit, withHeadroom(RAISE * after.level(), after.spread())));
        }
    }

    /** A trim refuses work, so it waits until the overload has lasted, and is repeated only if there is a queue. */
    private void probeIfDue(Measurement held, boolean quicker, boolean lasting) {
        if (quicker && mayRaise(held)) {
            test(State.RAISING, held, RAISE * limit);
            return;
        }
        ProbeSchedule.Probe probe = schedule.onMeasurement(showsQueue(held, 0));
        if (probe == ProbeSchedule.Probe.RAISE) {
            raiseIfUseful(held);
        } else if (probe == ProbeSchedule.Probe.TRIM && !lasting) {
            schedule.hurry(probe);
            if (!raised) {
                raiseIfUseful(held);
            }
        } else if (probe == ProbeSchedule.Probe.TRIM
                && canTrim()
                && (!trimmed || held.slowdown() > RAISE * SAME * unqueued || held.patienceUsed() > PATIENCE_AT_RISK)) {
            trimmed = true;
            trimLoss = 0;
            trimmedFrom = limit;
            test(State.TRIMMING, held, TRIM * limit);
        }
    }

    private void raiseIfUseful(Measurement held) {
        if (mayRaise(held)) {
            test(State.RAISING, held, RAISE * limit);
        } else if (unexplained && held.patienceUsed() < PATIENCE_AT_RISK) {
            test(State.RAISING, held, CLIMB * limit);
        }
    }

    private boolean showsQueue(Measurement measured, double doubt) {
        return measured.slowdown() * (1 + doubt) > SAME * unqueued;
    }

    private boolean beatsBaseline(Measurement measured) {
        return SAME * measured.slowdown() < unqueued;
    }

    private boolean mayRaise(Measurement measured) {
        if (limit == options.maxLimit()) {
            return false;
        }
        if (slowerUnderLoad && !measured.looksQueued() && measured.patienceUsed() < PATIENCE_TO_RAISE) {
            return true;
        }
        boolean tight = measured.patienceUsed() > PATIENCE_AT_RISK || (slowerUnderLoad && measured.looksQueued());
        return measured.slowdown() < (tight ? SAME : QUEUED) * unqueued;
    }

    private boolean canTrim() {
        return options.clamp((int) Math.round(TRIM * limit)) < limit;
    }

    private static int withHeadroom(double workers, double spread) {
        return (int)
                Math.round((HEADROOM + HEADROOM_FOR_SPREAD * Math.min(MOST_SPREAD, spread)) * workers + SPARE_PLACES);
    }

    private void test(State kind, Measurement from, double to) {
        reference = from;
        referenceLimit = limit;
        drain = null;
        boolean up = kind == State.RAISING;
        String question = up ? "more in flight get more done" : "fewer in flight get as much done";
        move(kind, (int) (up ? Math.ceil(to) : Math.rint(to)), "testing whether " + question);
    }

    /** {@code expected} is null if nothing has been measured at that limit. */
    private void hold(@Nullable Measurement expected, int at, String why) {
        reference = expected;
        drain = null;
        climbing = false;
        schedule.onLimitConfirmed();
        move(State.HOLDING, at, why);
    }

    private void move(State next, int to, String why) {
        int from = limit;
        state = next;
        limit = options.clamp(to);
        reason = why;
        atInitialLimit = false;
        window = new MeasurementWindow(Math.max(from, limit), now);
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

    boolean isAtInitialLimit() {
        return atInitialLimit;
    }

    boolean isSlowerUnderLoad() {
        return slowerUnderLoad;
    }

    boolean isMostlyUndrained(int earlier) {
        return state == State.DRAINING && drain != null && drain.isMostlyUndrained(earlier);
    }

    /** Above 0 once a cut has shown that the upstream has no queue, and is only slower by this factor. */
    double falseAlarmSlowdown() {
        return falseAlarmSlowdown;
    }
}
