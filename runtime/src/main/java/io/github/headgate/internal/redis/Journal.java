package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.shared.Operation;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what became of each call with usage whose reply was lost, so that every amount counts exactly once.
 *
 * <p>Such a call has a number and a lane: a key in which Redis keeps the number and the answers of the lane's last call.
 * A lane is used again only when it is known how that call ended. A call takes the lowest free one, so an instance has
 * only as many as it ever had calls unanswered at once.
 */
final class Journal {

    record Lane(int shard, int index, String key, long number) {}

    /** Under the life of a lane's key, after which its absence means nothing. */
    private static final long REMEMBERED_MICROS = TimeUnit.DAYS.toMicros(6);

    record Doubt(Lane lane, List<Operation> operations) {}

    private final RedisLink link;

    /** Those that Redis is not being asked about right now. */
    private final Queue<Doubt> doubts = new ConcurrentLinkedQueue<>();

    /** All that have had no answer yet. Its monitor is held while one gets that. */
    private final Map<Lane, Doubt> open = new HashMap<>();

    private final AtomicReferenceArray<@Nullable Lane> lastAnswered = new AtomicReferenceArray<>(KeyNames.SHARDS);

    /** For each shard, the lanes in use. This object's monitor guards them, and the number. */
    private final List<BitSet> used =
            Stream.generate(BitSet::new).limit(KeyNames.SHARDS).toList();

    /** A call's number is the epoch microsecond at which it is made, so one that Redis has kept says how much is lost. */
    private long lastNumber;

    Journal(RedisLink link) {
        this.link = link;
    }

    synchronized Lane open(KeyNames.Shard shard) {
        BitSet lanes = used.get(shard.index());
        int index = lanes.nextClearBit(0);
        lanes.set(index);
        lastNumber = Math.max(lastNumber + 1, micros());
        return new Lane(shard.index(), index, shard.journal(link.instance, index), lastNumber);
    }

    static long micros() {
        return TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis());
    }

    void onAnswered(Lane lane) {
        lastAnswered.accumulateAndGet(
                lane.shard(), lane, (last, same) -> last != null && last.number() > lane.number() ? last : lane);
    }

    /** Redis loses only its latest writes, so while it has this call, it has all of this instance's in the shard. */
    @Nullable
    Lane lastAnswered(int shard) {
        Lane lane = lastAnswered.get(shard);
        return lane != null && micros() - lane.number() < REMEMBERED_MICROS ? lane : null;
    }

    void forgetAnswered(int shard) {
        lastAnswered.set(shard, null);
    }

    /** For a stop. None of these gets a late answer any more. */
    List<Doubt> giveUpDoubts() {
        synchronized (open) {
            List<Doubt> left = List.copyOf(open.values());
            open.clear();
            return left;
        }
    }

    synchronized void release(Lane lane) {
        used.get(lane.shard()).clear(lane.index());
    }

    /** The operations have heard of the failure. Usage gets its late answer once Redis has said what became of it. */
    void doubt(Lane lane, List<Operation> operations) {
        Doubt doubt = new Doubt(lane, operations);
        synchronized (open) {
            open.put(lane, doubt);
        }
        doubts.add(doubt);
    }

    /** Asks about each call in doubt. A question that fails is asked again at the next tick, and starts no outage. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles either outcome.
    void settle(RedisConnection connection) {
        for (int left = doubts.size(); left > 0; left--) {
            Doubt doubt = doubts.remove();
            ScriptCall question = new ScriptCall(link);
            Optional.ofNullable(lastAnswered(doubt.lane().shard())).ifPresent(question::follow);
            question.keepIn(doubt.lane().key(), doubt.lane().number());
            link.calls.increment();
            link.timer
                    .limit(question.send(connection), link.options().timeout().toNanos())
                    .whenComplete((reply, failure) -> {
                        if (failure == null) {
                            onAnswered(doubt.lane());
                            release(doubt.lane());
                            synchronized (open) {
                                if (open.remove(doubt.lane()) != null) {
                                    answerLate(doubt.operations(), new ScriptReply(reply));
                                }
                            }
                        } else {
                            doubts.add(doubt);
                        }
                    });
        }
    }

    private static void answerLate(List<Operation> operations, ScriptReply answers) {
        for (Operation operation : operations) {
            boolean applied = !answers.isEmpty() && answers.failure() == null;
            if (operation instanceof Operation.OnUsage usage) {
                usage.onLateAnswer(
                        applied ? answers.usage(usage.terms().calendar().zone()) : null);
            } else if (applied && operation instanceof Operation.OnBudget budget) {
                answers.budget(budget.terms().rule().windows().size()); // Only to get past it.
            } else if (applied) {
                answers.hold();
            }
        }
    }
}
