package io.github.headgate.cli.internal.suggest;

import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.NamedWindow;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Tries one client's requests against every round number of requests for one period, with the limiter's own arithmetic.
 * Each number is a <em>rung</em>. A window that passes them all is never followed by a higher one that does not.
 */
final class Ladder {

    private static final List<Long> ROUND = LongStream.iterate(1, power -> power <= 1_000_000_000, power -> 10 * power)
            .flatMap(power ->
                    LongStream.of(10, 12, 15, 20, 25, 30, 40, 50, 60, 80).map(tenths -> tenths * power / 10))
            .filter(requests -> requests <= Window.MAX_PER_SECOND)
            .distinct()
            .boxed()
            .toList();

    private final Duration per;
    private final Gcra[] rungs;
    private final long[] debts;
    private int lowest;

    /** No client has more than {@code mostRequests}, so the top rung passes all. */
    Ladder(Duration per, long mostRequests) {
        this.per = per;
        long needed = ROUND.stream().filter(requests -> requests < mostRequests).count() + 1;
        this.rungs = IntStream.range(0, (int) needed)
                .mapToObj(rung -> new Gcra(new NamedWindow("", "", window(rung)), 1))
                .toArray(Gcra[]::new);
        this.debts = new long[rungs.length];
    }

    Window window(int rung) {
        return new Window(ROUND.get(rung), per);
    }

    void beginClient() {
        Arrays.fill(debts, 0);
        lowest = 0;
    }

    void addRequest(long nanosSinceLast) {
        long drained = Gcra.toTicks(Math.min(nanosSinceLast, per.toNanos()));
        for (int rung = lowest; rung < rungs.length; rung++) {
            long debt = Math.max(0, debts[rung] - drained);
            if (rungs[rung].waitFor(debt) > 0) {
                lowest = rung + 1;
            } else {
                debts[rung] = rungs[rung].afterSpending(debt, 1, 1);
            }
        }
    }

    /** The lowest rung that has refused none of this client's requests. */
    int lowest() {
        return lowest;
    }
}
