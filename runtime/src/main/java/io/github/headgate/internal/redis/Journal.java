package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.shared.Operation;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * Finds out what became of each call with usage whose reply was lost, so that every amount counts exactly once.
 *
 * <p>Such a call has a number and a lane: a key in which Redis keeps the number and the answers of the lane's last call.
 * A lane is used again only when it is known how that call ended. A call takes the lowest free one, so an instance has
 * only as many as it ever had calls unanswered at once.
 */
final class Journal {

    record Lane(int shard, int index, String key, long number) {}

    private record Doubt(Lane lane, List<Operation> operations) {}

    private final RedisLink link;

    /** Those that Redis is not being asked about right now. */
    private final Queue<Doubt> doubts = new ConcurrentLinkedQueue<>();

    /** For each shard, the lanes in use. This object's monitor guards them, and the number. */
    private final List<BitSet> used =
            Stream.generate(BitSet::new).limit(KeyNames.SHARDS).toList();

    private long lastNumber;

    Journal(RedisLink link) {
        this.link = link;
    }

    synchronized Lane open(KeyNames.Shard shard) {
        BitSet lanes = used.get(shard.index());
        int index = lanes.nextClearBit(0);
        lanes.set(index);
        return new Lane(shard.index(), index, shard.journal(link.instance, index), ++lastNumber);
    }

    synchronized void release(Lane lane) {
        used.get(lane.shard()).clear(lane.index());
    }

    /** The operations have heard of the failure. Usage gets its late answer once Redis has said what became of it. */
    void doubt(Lane lane, List<Operation> operations) {
        doubts.add(new Doubt(lane, operations));
    }

    /** Asks about each call in doubt. A question that fails is asked again at the next tick, and starts no outage. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles either outcome.
    void settle(RedisConnection connection) {
        for (int left = doubts.size(); left > 0; left--) {
            Doubt doubt = doubts.remove();
            ScriptCall question = new ScriptCall(link);
            question.keepIn(doubt.lane().key(), doubt.lane().number());
            link.calls.increment();
            link.timer
                    .limit(question.send(connection), link.options().timeout().toNanos())
                    .whenComplete((reply, failure) -> {
                        if (failure == null) {
                            release(doubt.lane());
                            answerLate(doubt.operations(), new ScriptReply(reply));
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
                usage.onLateAnswer(applied ? answers.usage(usage) : null);
            } else if (applied && operation instanceof Operation.OnBudget budget) {
                answers.budget(budget.terms().rule().windows().size()); // Only to get past it.
            } else if (applied) {
                answers.hold();
            }
        }
    }
}
