package io.github.headgate.benchmarks.overload.simulation;

import io.github.headgate.benchmarks.overload.scenario.RequestStream;
import org.jspecify.annotations.Nullable;

/** One try of a caller: its wait at a gateway, its call to the upstream, and whichever end comes first. */
final class Attempt implements Upstream.Job {

    private final Simulation simulation;
    private final Clock clock;
    private final Caller caller;
    private final RequestStream stream;
    private final int number;
    private final long arrivedAt;
    private long sentAt;
    private boolean fails;
    private Limiter.@Nullable Wait wait;
    private Limiter.@Nullable Permit permit;
    private boolean over;

    Attempt(Simulation simulation, Caller caller, int number) {
        this.simulation = simulation;
        this.clock = simulation.clock;
        this.caller = caller;
        this.stream = simulation.scenario.streams().get(caller.stream());
        this.number = number;
        this.arrivedAt = clock.read();
    }

    void start(Limiter limiter) {
        Limiter.Permit granted = limiter.tryAcquire(caller.request());
        Limiter.Wait waiting = granted == null ? limiter.enqueue(caller.request(), this::onDecision) : null;
        if (waiting == null) {
            onDecision(granted);
        } else {
            wait = waiting;
            poll(waiting);
        }
        if (simulation.scenario.leave() && !over) {
            clock.after(Clock.nanos(stream.deadline()), this::leave);
        }
    }

    private void poll(Limiter.Wait waiting) {
        long nanos = waiting.poll().getAsLong();
        if (nanos > 0) {
            clock.after(nanos, () -> poll(waiting));
        }
    }

    private void onDecision(Limiter.@Nullable Permit granted) {
        if (granted == null) {
            simulation.score.refused(clock.read() - arrivedAt, clock.read());
            end(false);
            return;
        }
        permit = granted;
        sentAt = clock.read();
        fails = caller.random().nextDouble() < stream.errors().at(clock.seconds());
        simulation.upstream.accept(this);
        clock.after(caller.request().timeoutNanos(), () -> answer(false));
    }

    @Override
    public double work() {
        boolean relative = simulation.scenario.upstream().workSetAtStart();
        return relative ? caller.work() * stream.work().at(clock.seconds()) : caller.work();
    }

    @Override
    public boolean isIdle() {
        return stream.idle();
    }

    @Override
    public void answer(boolean done) {
        if (over || permit == null) {
            return;
        }
        boolean success = done && !fails;
        long total = clock.read() - arrivedAt;
        boolean inTime = success && total <= Clock.nanos(stream.deadline());
        simulation.score.answered(
                success, inTime, (double) total / 1e9 / stream.work().at(clock.seconds()), clock.read());
        if (inTime) {
            simulation.score.served(caller);
        }
        end(success);
        permit.finish(success, clock.read() - sentAt);
    }

    private void leave() {
        if (over) {
            return;
        }
        end(false);
        if (permit != null) {
            permit.callerLeft(clock.read() - sentAt);
        } else if (wait != null) {
            wait.cancel().run();
        }
    }

    private void end(boolean answered) {
        over = true;
        simulation.attemptEnded(caller, number, answered);
    }
}
