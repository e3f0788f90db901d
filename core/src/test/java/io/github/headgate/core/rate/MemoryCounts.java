package io.github.headgate.core.rate;

import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.NamedWindow;
import io.github.headgate.core.internal.table.ReloadWindowMatching;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.policy.Ticker;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a {@link MemoryStore} holds, and what each operation does to that. It knows neither factors nor boosts. */
final class MemoryCounts {

    record UsageAnswer(Operation.OnUsage operation, Operation.OnUsage.Answer answer) implements Runnable {

        @Override
        public void run() {
            operation.onAnswer(answer);
        }
    }

    private record Budget(long stamp, List<Window> windows, List<Double> spent) {}

    private record Count(QuotaId quota, String key, long end) {}

    /** An operation that has been tested. Told whether to spend, and whether its request waits, it gives the answer. */
    private record Tested(int group, boolean passes, boolean waits, BiFunction<Boolean, Boolean, Runnable> finish) {}

    boolean full;

    private final Ticker ticker;
    private final Map<String, Budget> budgets = new HashMap<>();
    private final Map<Count, Long> used = new HashMap<>();
    private final Map<Count, Long> notified = new HashMap<>();

    /** By key, and then by instance. */
    private final Map<String, Map<Object, Long>> holds = new HashMap<>();

    MemoryCounts(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Applies one request's operations, and gives the means to answer each. */
    List<Runnable> apply(List<Operation> operations, Object instance) {
        List<Supplier<Tested>> tests =
                operations.stream().map(operation -> read(operation, instance)).toList();
        synchronized (this) {
            List<Tested> all = tests.stream().map(Supplier::get).toList();
            boolean waits = all.stream().anyMatch(each -> each.waits && each.group == Operation.LIVE);
            return all.stream()
                    .map(one -> one.finish.apply(
                            all.stream()
                                    .allMatch(each ->
                                            each.passes || (each.group != Operation.LIVE && each.group != one.group)),
                            waits))
                    .toList();
        }
    }

    private Supplier<Tested> read(Operation operation, Object instance) {
        if (operation instanceof Operation.OnBudget budget) {
            return () -> test(budget, budget.terms());
        }
        if (operation instanceof Operation.OnHold hold) {
            Operation.OnHold.Terms terms = hold.terms();
            return () -> test(hold, terms, instance);
        }
        Operation.OnUsage usage = (Operation.OnUsage) operation;
        long amount = usage.amount();
        return () -> test(usage, amount);
    }

    private Tested test(Operation.OnBudget operation, Operation.OnBudget.Terms terms) {
        List<Window> windows = terms.rule().windows();
        List<Double> before = spent(terms.key(), windows);
        double amount = terms.amounts().get(0);
        boolean leases = IntStream.range(0, windows.size())
                .allMatch(i ->
                        before.get(i) + amount + terms.lease() <= windows.get(i).burst() / 2.0);
        boolean passes = hasRoom(terms, before, terms.waitNanos());
        return new Tested(terms.group(), passes, !hasRoom(terms, before, 0), (spends, waits) -> {
            double lease = leases ? terms.lease() : 0;
            List<Double> after = IntStream.range(0, windows.size())
                    .mapToObj(i -> Math.max(0, before.get(i) + (spends ? amountIn(i, terms) + lease : 0)))
                    .toList();
            budgets.put(terms.key(), new Budget(ticker.read(), windows, after));
            return () -> operation.onAnswer(new Operation.OnBudget.Answer(before, passes, spends ? amount + lease : 0));
        });
    }

    private static double amountIn(int window, Operation.OnBudget.Terms terms) {
        return terms.amounts().get(Math.min(window, terms.amounts().size() - 1));
    }

    /** A nanosecond's refill absorbs the rounding. */
    private static boolean hasRoom(Operation.OnBudget.Terms terms, List<Double> spent, long withinNanos) {
        List<Window> windows = terms.rule().windows();
        return terms.need() == 0
                || IntStream.range(0, windows.size())
                        .allMatch(i -> spent.get(i)
                                <= windows.get(i).burst() - terms.need() + refill(windows.get(i), withinNanos + 1));
    }

    private Tested test(Operation.OnHold operation, Operation.OnHold.Terms terms, Object holder) {
        Map<Object, Long> holders = holds.computeIfAbsent(operation.key(), absent -> new HashMap<>());
        holders.put(
                holder,
                Math.max(terms.least(), Math.min(terms.most(), holders.getOrDefault(holder, 0L) - terms.released())));
        long held = holders.values().stream().mapToLong(Long::longValue).sum();
        boolean passes = held <= terms.room();
        return new Tested(terms.group(), passes, false, (spends, waits) -> {
            long taken = spends ? terms.amount() : 0;
            holders.merge(holder, taken, Long::sum);
            return () -> operation.onAnswer(new Operation.OnHold.Answer(held, passes, taken));
        });
    }

    private Tested test(Operation.OnUsage operation, long amount) {
        QuotaTerms terms = operation.terms();
        Operation.OnUsage.Mode mode = operation.mode();
        Count count =
                new Count(terms.quota(), terms.key().id(), operation.period().end());
        boolean adds = mode == Operation.OnUsage.Mode.ADD;
        boolean noRoom = full && !adds && terms.key().anonymous() && !used.containsKey(count);
        Usage found = Usage.of(terms, operation.period(), used.getOrDefault(count, 0L), Credit.NONE);
        Usage before = noRoom ? found.withNoRoom() : found;
        return new Tested(Operation.LIVE, adds || before.fits(), false, (spends, waits) -> {
            long from = notified.getOrDefault(count, 0L);
            if (mode != Operation.OnUsage.Mode.READ && !noRoom) {
                long after = Math.max(0, before.used() + (spends && !waits ? amount : 0));
                used.put(count, after);
                notified.put(
                        count,
                        Math.max(
                                from,
                                terms.thresholdReached(
                                        adds || before.fits() ? after : Math.max(after, terms.limit()), Credit.NONE)));
            }
            Usage usage = adds ? before.with(Usage.Result.FITS) : before;
            return new UsageAnswer(
                    operation,
                    new Operation.OnUsage.Answer(
                            usage,
                            used.getOrDefault(count, 0L) - before.used(),
                            from,
                            notified.getOrDefault(count, 0L)));
        });
    }

    private List<Double> spent(String key, List<Window> windows) {
        Budget stored = budgets.get(key);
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
                .map(window -> new Gcra(new NamedWindow("", "", window), 1))
                .toArray(Gcra[]::new);
    }

    private static double refill(Window window, long nanos) {
        return (double) nanos * window.requests() / window.per().toNanos();
    }

    synchronized double spentBy(String policy) {
        return budgets.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(policy + ":"))
                .mapToDouble(entry ->
                        spent(entry.getKey(), entry.getValue().windows()).get(0))
                .sum();
    }

    synchronized long held() {
        return holds.values().stream()
                .flatMap(holders -> holders.values().stream())
                .mapToLong(Long::longValue)
                .sum();
    }

    synchronized boolean forget(String key) {
        Budget budget = budgets.remove(key);
        return budget != null && Collections.max(budget.spent()) > 0;
    }

    synchronized void wipe() {
        Stream.of(budgets, used, notified, holds).forEach(Map::clear);
    }
}
