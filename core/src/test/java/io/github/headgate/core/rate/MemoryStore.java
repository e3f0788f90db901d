package io.github.headgate.core.rate;

import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.ReloadWindowMatching;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.policy.Window;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A shared store in a map, whose answers a test can hold back, lose, or have decided key by key. */
public final class MemoryStore implements RemoteStore {

    private record Stored(long stamp, List<Window> windows, List<Double> spent) {}

    public final List<List<Claim>> spends = new ArrayList<>();
    public final List<Claim> adjustments = new ArrayList<>();
    public final List<String> announcements = new ArrayList<>();

    public RedisOptions.OnFailure onFailure = RedisOptions.OnFailure.LOCAL;
    public Duration leaseLife = Duration.ZERO;
    public int instances = 1;
    public boolean reachable = true;

    /** Calls time out, although the store still counts as reachable. */
    public boolean silent;

    /** Each key is decided by itself, as across the slots of a cluster. */
    public boolean clustered;

    /** Spends take effect at once, but are answered only by {@link #answerNext}. */
    public boolean slow;

    private final Ticker ticker;
    private final Map<String, Stored> keys = new HashMap<>();
    private final Deque<Consumer<Boolean>> heldAnswers = new ArrayDeque<>();
    private final Deque<Runnable> leaseEnds = new ArrayDeque<>();

    public MemoryStore(Ticker ticker) {
        this.ticker = ticker;
    }

    /** The policy with all its rules in the shared store. */
    public static Policy shared(Policy policy) {
        List<RateRule> rules = policy.rateLimits().stream()
                .map(rule -> new RateRule(rule.selectors(), rule.windows(), rule.cost(), rule.charge(), Store.REDIS))
                .toList();
        return new Policy(
                policy.name(),
                policy.dryRun(),
                policy.replaces(),
                rules,
                policy.adaptive(),
                policy.concurrency(),
                policy.priority(),
                policy.when(),
                policy.unless());
    }

    public void answerNext() {
        heldAnswers.remove().accept(true);
    }

    public void loseNext() {
        heldAnswers.remove().accept(false);
    }

    public void answerAll() {
        while (!heldAnswers.isEmpty()) {
            answerNext();
        }
    }

    public void endLeases() {
        while (!leaseEnds.isEmpty()) {
            leaseEnds.remove().run();
        }
    }

    /** What all keys of a policy have spent in their first window. */
    public double spentBy(String policy) {
        return keys.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(policy + ":"))
                .mapToDouble(entry ->
                        spent(entry.getKey(), entry.getValue().windows()).get(0))
                .sum();
    }

    public void wipe() {
        keys.clear();
    }

    @Override
    public synchronized CompletionStage<List<Answer>> spend(List<Claim> claims) {
        spends.add(claims);
        if (silent || !reachable) {
            return CompletableFuture.failedFuture(new TimeoutException());
        }
        boolean admitted = clustered || claims.stream().allMatch(claim -> claim.dryRun() || passes(claim));
        List<Answer> answers = claims.stream()
                .map(claim -> take(claim, passes(claim), admitted && passes(claim) ? wanted(claim) : 0))
                .toList();
        if (!slow) {
            return CompletableFuture.completedFuture(answers);
        }
        CompletableFuture<List<Answer>> later = new CompletableFuture<>();
        heldAnswers.add(arrives -> {
            if (arrives) {
                later.complete(answers);
            } else {
                later.completeExceptionally(new TimeoutException());
            }
        });
        return later;
    }

    @Override
    public synchronized CompletionStage<List<Answer>> adjust(List<Claim> claims) {
        adjustments.addAll(claims);
        return silent || !reachable
                ? CompletableFuture.failedFuture(new TimeoutException())
                : CompletableFuture.completedFuture(claims.stream()
                        .map(claim -> take(claim, true, claim.amount()))
                        .toList());
    }

    private boolean passes(Claim claim) {
        return allWindows(
                claim, (window, spent) -> spent <= window.burst() - claim.rule().cost() + refill(window, 1));
    }

    private double wanted(Claim claim) {
        double withLease = claim.amount() + claim.lease();
        return allWindows(claim, (window, spent) -> spent + withLease <= window.burst() / 2.0)
                ? withLease
                : claim.amount();
    }

    private boolean allWindows(Claim claim, BiPredicate<Window, Double> test) {
        List<Window> windows = claim.rule().windows();
        List<Double> spent = spent(claim.key(), windows);
        return IntStream.range(0, windows.size()).allMatch(i -> test.test(windows.get(i), spent.get(i)));
    }

    private Answer take(Claim claim, boolean passes, double amount) {
        List<Window> windows = claim.rule().windows();
        List<Double> before = spent(claim.key(), windows);
        List<Double> after =
                before.stream().map(spent -> Math.max(0, spent + amount)).toList();
        keys.put(claim.key(), new Stored(ticker.read(), windows, after));
        return new Answer(before, passes, amount);
    }

    private List<Double> spent(String key, List<Window> windows) {
        Stored stored = keys.get(key);
        if (stored == null) {
            return Collections.nCopies(windows.size(), 0.0);
        }
        int[] sources = ReloadWindowMatching.sources(arithmeticOf(stored.windows()), arithmeticOf(windows));
        List<Double> spent = new ArrayList<>();
        for (Window window : windows) {
            int source = sources[spent.size()];
            double kept = source < 0 ? 0 : stored.spent().get(source);
            if (source >= 0 && !stored.windows().get(source).equals(window)) {
                kept = Math.min(kept, (double) window.burst());
            }
            spent.add(Math.max(0, kept - refill(window, ticker.read() - stored.stamp())));
        }
        return spent;
    }

    private static Gcra[] arithmeticOf(List<Window> windows) {
        return windows.stream()
                .map(window -> new Gcra(new Quota("", "", window), 1))
                .toArray(Gcra[]::new);
    }

    private static double refill(Window window, long nanos) {
        return (double) nanos * window.requests() / window.per().toNanos();
    }

    @Override
    public CompletionStage<Boolean> forget(String policy, String key) {
        announcements.add("reset " + policy);
        return CompletableFuture.completedFuture(keys.remove(key) != null);
    }

    @Override
    public void announceBackoff(String policy, String service, Duration wait) {
        announcements.add("backoff " + policy + " " + service + " " + wait);
    }

    @Override
    public void afterLease(Runnable task) {
        leaseEnds.add(task);
    }

    @Override
    public Duration leaseLife() {
        return leaseLife;
    }

    @Override
    public void open(RedisOptions options, Listener listener) {
        onFailure = options.onFailure();
    }

    @Override
    public RedisOptions options() {
        return new RedisOptions("test", Duration.ofSeconds(1), onFailure);
    }

    @Override
    public Status status() {
        return new Status(instances, spends.size() + adjustments.size(), 0, reachable ? null : "switched off");
    }

    @Override
    public boolean isReachable() {
        return reachable;
    }

    @Override
    public int instances() {
        return instances;
    }
}
