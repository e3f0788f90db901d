package io.github.headgate.core.rate;

import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.Outage;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.policy.ManualTicker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A shared store in maps, whose answers a test can hold back, lose, deliver late, or have decided key by key. */
public final class MemoryStore implements SharedStore, StoreUnderTest {

    /** A call that has taken effect, and whose operations have yet to hear of it. */
    private record Reply(List<Operation> operations, List<Runnable> answers, CompletableFuture<Void> done) {}

    /** The operations of each round trip that somebody waited for, and all that were sent with nobody waiting. */
    public final List<List<Operation>> exchanges = new ArrayList<>();

    public final List<Operation> posts = new ArrayList<>();
    public final List<String> announcements = new ArrayList<>();

    /** The exchanges, and the flushes that had something to send. */
    public int roundTrips;

    public RedisOptions.OnFailure onFailure = RedisOptions.OnFailure.LOCAL;
    public Duration leaseLife = Duration.ZERO;
    public int instances = 1;

    /** False is an outage that has been noticed. */
    public boolean reachable = true;

    /** Calls fail with no effect, although the store still counts as reachable. */
    public boolean silent;

    /** Each key is decided by itself, as across the slots of a cluster. */
    public boolean clustered;

    /** Exchanges take effect at once, but are answered only by {@link #answerNext}. */
    public boolean slow;

    private final ManualTicker ticker;
    private final MemoryCounts counts;
    private final List<Operation> posted = new ArrayList<>();
    private final Deque<Reply> heldBack = new ArrayDeque<>();
    private final Deque<Runnable> lateAnswers = new ArrayDeque<>();
    private final Deque<Runnable> scheduled = new ArrayDeque<>();
    private final List<Runnable> tickTasks = new ArrayList<>();

    public MemoryStore() {
        this(new ManualTicker());
    }

    public MemoryStore(ManualTicker ticker) {
        this(ticker, new MemoryCounts(ticker));
    }

    private MemoryStore(ManualTicker ticker, MemoryCounts counts) {
        this.ticker = ticker;
        this.counts = counts;
    }

    /** Another instance's way to the same counts. Instances that hold places or reservations each need their own. */
    public MemoryStore connectAnother() {
        return new MemoryStore(ticker, counts);
    }

    public boolean hasHeldBack() {
        return !heldBack.isEmpty();
    }

    public void answerNext() {
        Reply reply = heldBack.remove();
        reply.answers.forEach(Runnable::run);
        reply.done.complete(null);
    }

    public void answerAll() {
        while (hasHeldBack()) {
            answerNext();
        }
    }

    /** The oldest exchange times out, although it has taken effect. Its quotas learn of that by {@link #answerLate}. */
    public void loseNext() {
        Reply reply = heldBack.remove();
        for (int i = 0; i < reply.operations.size(); i++) {
            reply.operations.get(i).onFailure(true);
            if (reply.operations.get(i) instanceof Operation.OnUsage usage) {
                Operation.OnUsage.Answer answer = ((MemoryCounts.UsageAnswer) reply.answers.get(i)).answer();
                lateAnswers.add(() -> usage.onLateAnswer(answer));
            }
        }
        reply.done.complete(null);
    }

    public void answerLate() {
        while (!lateAnswers.isEmpty()) {
            lateAnswers.remove().run();
        }
    }

    /** Whatever their delays. That ends every lease. */
    public void runScheduled() {
        for (int left = scheduled.size(); left > 0; left--) {
            scheduled.remove().run();
        }
    }

    /** Runs the background tasks once. */
    public void tick() {
        tickTasks.forEach(Runnable::run);
    }

    /** What all keys of a policy have spent in their first window. */
    public double spentBy(String policy) {
        return counts.spentBy(policy);
    }

    /** The places and reservations of all keys. */
    public long held() {
        return counts.held();
    }

    public void wipe() {
        counts.wipe();
    }

    /** From now on it passes new keys of quotas without counting them, as Redis does when it has no room for them. */
    public void fillUp() {
        counts.full = true;
    }

    @Override
    public CompletableFuture<?> exchange(List<Operation> operations) {
        sendPosted();
        synchronized (this) {
            roundTrips++;
            exchanges.add(List.copyOf(operations));
        }
        List<Runnable> answers = apply(operations);
        if (slow && !fails()) {
            Reply reply = new Reply(operations, answers, new CompletableFuture<>());
            heldBack.add(reply);
            return reply.done;
        }
        answers.forEach(Runnable::run);
        return CompletableFuture.allOf();
    }

    private boolean fails() {
        return silent || !reachable;
    }

    private List<Runnable> apply(List<Operation> operations) {
        if (fails()) {
            return operations.stream()
                    .<Runnable>map(operation -> () -> operation.onFailure(false))
                    .toList();
        }
        return clustered
                ? operations.stream()
                        .flatMap(operation -> counts.apply(List.of(operation), this).stream())
                        .toList()
                : counts.apply(operations, this);
    }

    @Override
    public synchronized void post(Operation operation) {
        posted.add(operation);
    }

    @Override
    public void flush() {
        if (sendPosted()) {
            synchronized (this) {
                roundTrips++;
            }
        }
    }

    private boolean sendPosted() {
        List<Operation> due;
        synchronized (this) {
            due = List.copyOf(posted);
            posted.clear();
            posts.addAll(due);
        }
        for (Operation operation : due) {
            List<Runnable> answers = apply(List.of(operation));
            if (hasHeldBack() && !fails()) {
                // Answers come in the order of their calls.
                heldBack.add(new Reply(List.of(operation), answers, new CompletableFuture<>()));
            } else {
                answers.forEach(Runnable::run);
            }
        }
        return !due.isEmpty();
    }

    @Override
    public Outage outage() {
        return reachable ? null : fallback();
    }

    @Override
    public boolean mayEvict() {
        return false;
    }

    @Override
    public Outage fallback() {
        return new Outage(onFailure, instances);
    }

    @Override
    public CompletableFuture<Boolean> forget(String policy, String key) {
        announcements.add("reset " + policy);
        return CompletableFuture.completedFuture(counts.forget(key));
    }

    @Override
    public void announceBackoff(String policy, String service, Duration wait) {
        announcements.add("backoff " + policy + " " + service + " " + wait);
    }

    @Override
    public Duration leaseLife() {
        return leaseLife;
    }

    @Override
    public void schedule(Runnable task, Duration delay) {
        scheduled.add(task);
    }

    @Override
    public void onTick(Runnable task) {
        tickTasks.add(task);
    }

    @Override
    public ManualTicker ticker() {
        return ticker;
    }

    @Override
    public SharedStore store() {
        return this;
    }

    @Override
    public void catchUp() {
        flush();
    }
}
