package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import org.jspecify.annotations.Nullable;

/**
 * Searches for the least number in flight that gets the most done.
 *
 * <p>The first guess is the workers that a {@link Drain} shows, with some headroom. Latency alone cannot tell a full
 * upstream from a slower one, so every move is a test, and is judged by the throughput that follows.
 *
 * <pre>
 * state     limit         ends
 * CUTTING   the guess     throughput kept: to HOLDING. Lost: back up, and after an alarm RAISING from there
 * HOLDING   fixed         latency jumps: to CUTTING. It falls, or after a rest: to RAISING. In doubt: to TRIMMING
 * RAISING   x 1.4 or 2    throughput rose: kept, and again. Otherwise back, and to HOLDING
 * TRIMMING  / 1.4         throughput kept: again. Otherwise back, with headroom, and to HOLDING
 * </pre>
 *
 * <p>Where gateways share an upstream, each gets more done by sending more, at the others' expense. So latency well
 * above the baseline stops all raising, unless the first cut has shown that it is the upstream's own.
 * After a start in a storm there is no baseline to trust. Only a trim by all gateways at once then shows their queue,
 * so they time their trims from the alarm, which they had together.
 */
final class LimitSearch {

    private enum State {
        CUTTING,
        HOLDING,
        RAISING,
        TRIMMING
    }

    /** Covers the error of the guess, at little cost to an upstream that thrashes beyond its workers. */
    private static final double HEADROOM = 1.2;

    /** Calls that vary widely make the guess worse and a wait matter less, so each unit of spread adds this much. */
    private static final double HEADROOM_FOR_SPREAD = 0.25;

    /** Added places, which matter only to a very small upstream. */
    private static final double SPARE_PLACES = 1.4;

    /** The step of a test: large enough to show through the noise, and small enough to do little harm. */
    private static final double STEP = 1.4;

    /** The step while the limit may be far off. */
    private static final double LEAP = 2;

    /** A raise is worth its delay if throughput gains this much. These three are logarithms: 0.06 is about 6%. */
    private static final double WORTHWHILE_GAIN = 0.06;

    /** A trim below the upstream's workers loses 0.34, so one that loses less than this was above them. */
    private static final double HARMLESS_LOSS = 0.1;

    /** The throughput before a cut is known only roughly, so a cut is wrong only if it loses this much. */
    private static final double WRONG_CUT_LOSS = 0.15;

    /** A difference of so many standard errors is acted on before the measurement is precise. */
    private static final double SURE = 2.5;

    /** Half the worthwhile gain. */
    private static final double PRECISE_ERROR = 0.03;

    /** Calls that vary widely never get that precise, so a measurement also ends after so many rounds. */
    private static final double MOST_ROUNDS = 16;

    /** After a change of the limit, answers met the old load for about so many rounds. */
    private static final double SETTLING_ROUNDS = 0.7;

    /** Fewer answers say nothing of their own spread. */
    private static final int FEWEST = 16;

    /** Two slowdowns within this ratio are the same, as far as can be measured. */
    private static final double SAME = 1.15;

    /** Headroom and one raise explain a slowdown up to this. More is a long queue, or a slower upstream. */
    private static final double QUEUED = 1.8;

    /** The tests of several gateways together stay under this slowdown, so that they do not alarm each other. */
    private static final double ALARMING = 2.5;

    /** Callers often give up well before the timeout, so no raise risks a queue beyond this share of their patience. */
    private static final double PATIENCE_AT_RISK = 0.22;

    /** A raise costs delay, so the rest between two doubles up to so many measurements while they gain nothing. */
    private static final int LONGEST_REST = 32;

    /** The first joint trim comes this long after the alarm. An upstream goes on warming up, so each STEP in time has one. */
    private static final double FIRST_JOINT_TRIM_NANOS = 8e9;

    /** What the present limit is compared with, and the limit to go back to. */
    private record Reference(int limit, double throughput, double slowdown, double error) {}

    private AdaptiveConcurrencyLimitOptions options;
    private State state = State.CUTTING;
    private int limit;
    private String reason = "";
    private long now;

    /** Set from an alarm until the calls that caused it are gone. */
    private @Nullable Drain drain;

    private Reference before = new Reference(0, 0, 0, 0);
    private Measurement measured = new Measurement();
    private int toSkip;
    private long since;

    /** The slowdown with no queue. It is 1 for as long as the baselines are right. */
    private double unqueued = 1;

    /** From an alarm to the first limit that is held. Every gateway cuts then, so none gains at another's expense. */
    private boolean searching;

    /** Whether the baselines or the last raise may hold a queue, which only a trim can find. */
    private boolean doubtful;

    /** Whether the last measurement saw latency jump. A pause looks the same, so a second one must confirm it. */
    private boolean jumped;

    /** Whether the baselines were learned under an overload that lost calls. */
    private boolean startedInStorm;

    /** Whether none of the calls that caused the alarm was answered, so that the first guess is only the least. */
    private boolean afterHang;

    private final long alarmAt;
    private double jointTrimAfter = FIRST_JOINT_TRIM_NANOS;

    private int rest = 1;
    private int restLeft;

    /** The limit to which a run of trims returns at most. */
    private int trimmedFrom;

    /** Starts with a {@code pile} of calls in flight. {@code cold} baselines were learned under the overload. */
    LimitSearch(AdaptiveConcurrencyLimitOptions options, int pile, boolean cold, long now) {
        this.options = options;
        this.now = now;
        alarmAt = now;
        doubtful = cold;
        startedInStorm = cold;
        startDraining(pile);
    }

    private void startDraining(int pile) {
        drain = new Drain(pile, now);
        limit = options.clamp(withHeadroom(1, 0));
        reason = "calls are piling up at the upstream";
        searching = true;
    }

    void onAnswer(Answer answer, long time) {
        now = time;
        if (startedInStorm && (double) (now - alarmAt) > jointTrimAfter) {
            jointTrimAfter *= STEP;
            // Slow calls would never finish a test between two of these.
            if (!searching && jointTrimAfter > 4 * MOST_ROUNDS * answer.round()) {
                doubtful = true;
                hold(state == State.RAISING ? before.limit() : limit, reason);
            }
        }
        if (drain != null) {
            whileDraining(drain, answer);
        } else if (measure(answer)) {
            judge((double) (now - since) / answer.round());
        }
    }

    private void whileDraining(Drain running, Answer answer) {
        running.add(answer, now);
        limit = options.clamp(withHeadroom(Math.max(1, running.workers()), running.answers.spread()));
        if (running.isOver(answer, limit, now)) {
            drain = null;
            afterHang = running.hasOnlyHung();
            startedInStorm &= running.hasLostCalls();
            before = new Reference(running.pile, running.workers(), running.answers.slowdown(), running.error());
            move(State.CUTTING, limit, "testing whether the delay was a queue");
        }
    }

    /** True once there is enough to judge by. Widely spread calls take longer, since the slow ones come last. */
    private boolean measure(Answer answer) {
        if (measured.count() == 0) {
            double settling = SETTLING_ROUNDS * answer.round() * (1 + answer.spread());
            if (--toSkip > 0 || (double) (now - since) < settling) {
                return false;
            }
            since = now;
        }
        measured.add(answer);
        return measured.count() >= FEWEST * (Math.pow(haste(), -2) + measured.spread())
                && (double) (now - since) >= answer.round();
    }

    /** Every moment of a wrong first guess costs, so it is judged at twice the error. */
    private int haste() {
        return searching ? 2 : 1;
    }

    private void judge(double rounds) {
        if (measured.work() == 0) {
            startDraining(limit);
            return;
        }
        if (SAME * measured.slowdown() * (1 + SURE * measured.error()) < unqueued) {
            unqueued = measured.slowdown();
            doubtful = true;
        }
        boolean precise = rounds > MOST_ROUNDS / haste() || (rounds > 2 && measured.error() < haste() * PRECISE_ERROR);
        double noise = Math.hypot(measured.error(), before.error());
        double doubt = precise ? 0 : SURE * noise;
        double gain = Math.log(measured.throughput() / before.throughput());
        switch (state) {
            case CUTTING -> afterCut(gain + (searching ? noise : 0) < -WRONG_CUT_LOSS - doubt, precise);
            case RAISING -> afterRaise(gain, doubt);
            case TRIMMING -> afterTrim(gain, doubt);
            case HOLDING -> whileHolding(precise);
        }
    }

    private void afterCut(boolean lost, boolean precise) {
        // Lost calls spoil the throughput before the cut, and then latency alone must tell.
        boolean stillSlow = isAlarming(precise ? 0 : SURE);
        boolean recovered = afterHang && !startedInStorm && isUnqueued(0);
        boolean cautious = isAtRisk() || measured.looksQueued();
        int enough = Math.min(cautious ? (int) (LEAP * limit) : before.limit(), workersBefore());
        if (measured.isSaturated() && searching && (lost || stillSlow || recovered) && !measured.looksQueued()) {
            // If the pile was no slower than this, the upstream had room for all of it and more.
            boolean hadRoom = lost && isAlarming(SURE) && before.slowdown() < STEP * measured.slowdown();
            double leap = hadRoom ? LEAP * LEAP * before.limit() : Math.max(LEAP * limit, enough);
            test(State.RAISING, cautious ? STEP * limit : leap);
        } else if (measured.isSaturated() && lost) {
            hold(Math.max(limit, Math.min(before.limit(), enough)), "fewer in flight got less done");
        } else if (precise || isUnqueued(SURE)) {
            hold(limit, "the delay was a queue");
            restLeft = 0;
        }
    }

    private void afterRaise(double gain, double doubt) {
        if (measured.isSaturated() && Math.abs(gain - WORTHWHILE_GAIN) < doubt) {
            return;
        }
        boolean gained = gain >= WORTHWHILE_GAIN || measured.slowdown() < SAME * before.slowdown();
        if (measured.isSaturated() && !gained) {
            hold(before.limit(), "more in flight got no more done");
            return;
        }
        if (searching && !measured.looksQueued()) {
            unqueued = Math.max(unqueued, before.slowdown());
        }
        doubtful |= measured.isSaturated();
        if (measured.isSaturated() && mayRaise()) {
            rest = 1;
            test(State.RAISING, ((searching || isUnqueued(0)) && !isAtRisk() ? LEAP : STEP) * limit);
        } else {
            hold(limit, "more in flight got more done");
        }
    }

    private void afterTrim(double gain, double doubt) {
        if (Math.abs(gain + HARMLESS_LOSS) < doubt) {
            return;
        }
        if (gain > -HARMLESS_LOSS && measured.isSaturated() && limit > options.minLimit()) {
            trim(before.limit());
            return;
        }
        boolean removedQueue = before.slowdown() > SAME * measured.slowdown();
        doubtful = !measured.isSaturated();
        hold(Math.max(before.limit(), Math.min(trimmedFrom, workersBefore())), "fewer in flight got less done");
        restLeft = removedQueue ? restLeft : 0;
    }

    private void whileHolding(boolean precise) {
        boolean quicker = SAME * measured.slowdown() * (1 + SURE * measured.error()) < before.slowdown();
        if (!measured.isSaturated()) {
            if (precise) {
                followDemand();
            }
        } else if (isAlarming(SURE) && measured.slowdown() > STEP * before.slowdown()) {
            cutIfConfirmed();
        } else if ((restLeft <= 0 || (quicker && !doubtful)) && mayRaise()) {
            test(State.RAISING, STEP * limit);
        } else if (precise && (doubtful || (restLeft <= 0 && isAlarming(SURE) && measured.looksQueued()))) {
            trim(limit);
        } else if (precise) {
            restLeft--;
            measureAgain();
        }
    }

    private void cutIfConfirmed() {
        if (jumped) {
            int guess = withHeadroom(measured.throughput() * unqueued, measured.spread());
            test(State.CUTTING, Math.max(limit / LEAP, guess));
        } else {
            move(State.HOLDING, limit, reason);
            jumped = true;
        }
    }

    /** A limit that is not full cannot be tested. While latency is usual, it stays well above what is in flight. */
    private void followDemand() {
        if (measured.slowdown() < SAME * SAME * unqueued) {
            limit = options.clamp(Math.max(limit, withHeadroom(STEP * measured.level(), measured.spread())));
        }
        rest = 1;
        restLeft = 1;
        measureAgain();
    }

    private void measureAgain() {
        measured = new Measurement();
        jumped = false;
    }

    private boolean isUnqueued(double errors) {
        return measured.slowdown() * (1 + errors * measured.error()) < SAME * unqueued;
    }

    private boolean isAlarming(double errors) {
        return measured.slowdown() * (1 - errors * measured.error()) > ALARMING * unqueued;
    }

    private boolean isAtRisk() {
        return measured.shareOfPatience() > PATIENCE_AT_RISK;
    }

    private boolean mayRaise() {
        // So that a model server may fill its batches, for as long as even a leap would delay nobody much.
        boolean harmless = LEAP * measured.shareOfPatience() < Patience.HARMLESS_SHARE && !measured.looksQueued();
        double most = isAtRisk() || startedInStorm ? SAME : QUEUED;
        return limit < options.maxLimit() && (measured.slowdown() < most * unqueued || (harmless && !startedInStorm));
    }

    /** The limit that keeps the earlier throughput, if the present latency is the upstream's own. */
    private int workersBefore() {
        return withHeadroom(before.throughput() * measured.slowdown(), measured.spread());
    }

    private static int withHeadroom(double workers, double spread) {
        double headroom = HEADROOM + HEADROOM_FOR_SPREAD * spread;
        return (int) Math.min(Integer.MAX_VALUE, Math.round(headroom * workers + SPARE_PLACES));
    }

    private void trim(int from) {
        trimmedFrom = from;
        test(State.TRIMMING, limit / STEP);
    }

    private void test(State kind, double to) {
        before = new Reference(limit, measured.throughput(), measured.slowdown(), measured.error());
        if (kind == State.RAISING) {
            move(kind, (int) Math.ceil(to), "testing whether more in flight get more done");
        } else {
            move(kind, (int) Math.min(limit - 1, Math.rint(to)), "testing whether fewer in flight get as much done");
        }
    }

    private void hold(int at, String why) {
        if (at == limit || state == State.CUTTING) {
            before = new Reference(at, measured.throughput(), measured.slowdown(), measured.error());
        }
        searching = false;
        rest = Math.min(LONGEST_REST, 2 * rest);
        restLeft = rest;
        move(State.HOLDING, at, why);
    }

    private void move(State next, int to, String why) {
        toSkip = Math.max(limit, options.clamp(to));
        state = next;
        limit = options.clamp(to);
        reason = why;
        since = now;
        measureAgain();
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

    /** How much slower than its baselines the upstream has turned out to be with no queue. */
    double unqueuedSlowdown() {
        return unqueued;
    }

    /** False while the search may yet find that the upstream can take much more. */
    boolean isLimitKnown() {
        return !searching;
    }
}
