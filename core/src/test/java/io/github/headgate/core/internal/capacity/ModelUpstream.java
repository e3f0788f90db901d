package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.law.Sample;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.signal.Outcome;
import java.util.StringJoiner;

/** An upstream with no chance in it, answering a capacity law one call at a time. */
final class ModelUpstream {
    /** Each call in turn takes this multiple of the service time, to the power of {@link #spread}. */
    private static final double[] PATTERN = {0.5, 1, 2, 1};

    final CapacityLaw law;
    int workers = 20;
    double serviceMillis = 20;
    double spread = 1;

    /** How many requests would be in flight with no limit. */
    int demand = 10;

    /** Requests of other gateways. */
    int others;

    int spare;
    int refusesAbove = Integer.MAX_VALUE;
    double timeoutMillis = Double.MAX_VALUE;

    private long now = Long.MAX_VALUE - 1_000_000_000L;
    private int calls;

    ModelUpstream(AdaptiveConcurrencyLimitOptions options) {
        law = new CapacityLaw(options, options.initialLimit());
    }

    /** Each change of the limit, as {@code limit@calls so far}. */
    String answer(int count) {
        StringJoiner moves = new StringJoiner(" ");
        for (int i = 1; i <= count; i++) {
            int before = law.limit();
            answerOne(Math.max(1, Math.min(demand, before - spare)));
            if (law.limit() != before) {
                moves.add(law.limit() + "@" + i);
            }
        }
        return moves.toString();
    }

    private void answerOne(int level) {
        int inside = Math.min(level, refusesAbove);
        double wait = serviceMillis * Math.max(0, (double) (inside + others) / workers - 1);
        double millis = wait + serviceMillis * StrictMath.pow(PATTERN[calls++ % PATTERN.length], spread);
        now += Math.round(Math.min(timeoutMillis, wait + serviceMillis) * 1e6 / inside);
        if (demand > level) {
            law.onShed(spare);
        }
        if (level > inside) {
            law.onSample(new Sample(Outcome.ERROR, 1_000_000, inside + 1, true), now);
        }
        Outcome outcome = millis > timeoutMillis ? Outcome.ERROR : Outcome.SUCCESS;
        law.onSample(new Sample(outcome, Math.round(Math.min(millis, timeoutMillis) * 1e6), inside, true), now);
    }
}
