package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.remote.RuleIdentity;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.waiting.RequestScheduler;
import io.github.headgate.core.internal.waiting.TurnQueues;
import io.github.headgate.core.policy.Caller;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A check that has passed ahead of the rest of admission, perhaps for a later turn. One thread at a time uses it. */
public final class Booking {

    private record QueueKey(RuleIdentity rule, long key) {}

    private final RateChecker checker;
    private final RateCheck check;
    private final Caller caller;

    /** The live line with the longest wait; null if none has any. */
    private final RateCheck.@Nullable Line awaited;

    private TurnQueues.@Nullable Place place;

    /**
     * A request that waits under a limit of its own pays the common limits only when its turn comes. Paid now, they would let
     * the waiting requests of many clients through at one moment.
     */
    public Booking(RateChecker checker, RateCheck passed, Caller caller) {
        this.checker = checker;
        this.check = passed;
        this.caller = caller;
        RateCheck.Line longest = null;
        for (RateCheck.Line line : passed.lines) {
            longest = waitOf(line) > (longest == null ? 0 : waitOf(longest)) ? line : longest;
        }
        awaited = longest;
        if (longest != null && !isCommon(longest)) {
            passed.lines.stream()
                    .filter(line -> isCommon(line) && passed.pays(line))
                    .forEach(line -> checker.refund(line, line.amount, caller));
            passed.lines.removeIf(Booking::isCommon);
        }
    }

    private static long waitOf(RateCheck.Line line) {
        return line.dryRun || line.staged == null ? 0 : line.staged.wait;
    }

    private static boolean isCommon(RateCheck.Line line) {
        return ExtendedSelectors.areCommon(line.rule.selectors());
    }

    static Object queueOf(RateCheck.Line line) {
        return new QueueKey(line.rule.identity(), line.key);
    }

    public RateCheck check() {
        return check;
    }

    /** Whether the rule was left to be paid when the turn comes. */
    public boolean defers(CompiledRule rule) {
        return awaited != null && !isCommon(awaited) && ExtendedSelectors.areCommon(rule.selectors());
    }

    /** The policy that makes the request wait; null if its turn is now. */
    public @Nullable String awaitedPolicy() {
        return awaited == null ? null : awaited.rule.policy();
    }

    /** Only with an {@link #awaitedPolicy}. Completes when the turn has come, or has been given back. */
    public CompletableFuture<?> awaitTurn(TurnQueues queues, RequestScheduler scheduler) {
        RateCheck.Line line = Objects.requireNonNull(awaited);
        StagedLine staged = Objects.requireNonNull(line.staged);
        long least = staged.nextLongestWait;
        for (RateCheck.Line other : check.lines) {
            least = other.rule.equals(line.rule) ? least : Math.max(least, waitOf(other));
        }
        TurnQueues.Turn turn = new TurnQueues.Turn(
                Gcra.toNanos(staged.wait),
                Gcra.toNanos(least),
                line.amount / line.factor,
                Objects.requireNonNull(staged.awaited).intervalNanos());
        place = queues.enqueue(queueOf(line), turn, scheduler);
        return place.over();
    }

    public void giveBack() {
        checker.refund(check, caller);
        if (place != null) {
            place.giveBack();
        }
    }
}
