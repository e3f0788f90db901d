package io.github.headgate.core.internal.table;

import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.policy.Ticker;

/**
 * The arithmetic of one window, apart from any storage.
 *
 * <p>A key's state is the instant at which its bucket is full again; its <em>debt</em> is how far ahead that lies.
 * Both are in ticks, sixteenths of a nanosecond, because whole nanoseconds are too coarse at millions of requests a
 * second. Instants wrap around every 36 years, so they are only ever subtracted.
 */
public final class Gcra {

    private static final int TICKS_PER_NANO = 16;

    /** Four and a half years, far enough from overflow to add two such debts. */
    static final long MAX_DEBT = Long.MAX_VALUE / 4;

    private final NamedWindow named;
    private final long cost;
    private final long burst;
    private final long interval;
    private final long tolerance;

    public Gcra(NamedWindow named, long cost) {
        Window window = named.window();
        this.named = named;
        this.cost = cost;
        this.burst = window.burst();
        // Rounded down, so that a whole period always refills a whole quota.
        this.interval = window.per().toNanos() * TICKS_PER_NANO / window.requests();
        this.tolerance = (burst - cost) * interval;
    }

    public static long now(Ticker ticker) {
        return toTicks(ticker.read());
    }

    public static long toTicks(long nanos) {
        return nanos * TICKS_PER_NANO;
    }

    /** Rounds up, so that waiting this long is enough. */
    public static long toNanos(long ticks) {
        return (ticks + TICKS_PER_NANO - 1) / TICKS_PER_NANO;
    }

    public NamedWindow named() {
        return named;
    }

    public long burst() {
        return burst;
    }

    /** The ticks until a request is admitted; zero or less admits it now. The factor plays no part. */
    public long waitFor(long debt) {
        return debt - tolerance;
    }

    /**
     * The debt to add in a test when the bucket stands for more or less than its quota: a consumer's {@code scale}
     * times it, divided among {@code sharedBy} instances. A request then has another price, and needs that much room.
     * The same holds if its {@code need} is not the rule's cost.
     */
    public long reserve(long need, int sharedBy, double scale) {
        return need == cost && sharedBy == 1 && scale == 1
                ? 0
                : Math.min(tolerance, price(need * sharedBy, scale) - cost * interval);
    }

    /** The burst of a consumer with this {@code scale}. A full bucket always passes one request. */
    public long burstAt(double scale) {
        return Math.max(cost, scaled(burst, scale));
    }

    /** Rounds down, but not for the error of a decimal fraction, by which 0.29 times 100 is just under 29. */
    public static long scaled(long requests, double scale) {
        return scale == 1 ? requests : (long) Math.nextUp((double) requests * scale);
    }

    /** The debt of a key that has spent this many requests of cost one. */
    public long debtOf(double spent) {
        if (spent * interval >= MAX_DEBT) {
            return MAX_DEBT;
        }
        long whole = (long) spent;
        return whole * interval + (long) ((spent - whole) * interval);
    }

    public long afterSpending(long debt, long amount, double factor) {
        return Math.min(debt + price(amount, factor), MAX_DEBT);
    }

    public long afterRefund(long debt, long amount, double factor) {
        return Math.max(0, debt - price(amount, factor));
    }

    /** How many requests would pass at this instant. The debt includes the reserve, and the factor the scale. */
    public long remaining(long debt, double factor, double scale) {
        if (debt > tolerance) {
            return 0;
        }
        return Math.min((tolerance - debt) / price(cost, factor) + 1, burstAt(scale));
    }

    /** The share of the bucket that is spent; infinite for a key that is throttled. */
    double load(long debt) {
        return debt > tolerance ? Double.POSITIVE_INFINITY : (double) debt / (tolerance + cost * interval);
    }

    /** How long the window takes to regain one request. */
    public double intervalNanos() {
        return (double) interval / TICKS_PER_NANO;
    }

    long interval() {
        return interval;
    }

    /** The debt that leaves room for exactly one request. */
    long tolerance() {
        return tolerance;
    }

    /** The debt that stands for as many requests at the interval {@code to} as this one does at {@code from}. */
    static long convert(long debt, long from, long to) {
        long whole = debt / from;
        return whole >= MAX_DEBT / to ? MAX_DEBT : whole * to + (long) ((double) (debt % from) / from * to);
    }

    /**
     * For a debt whose {@code carried} part drains at a shorter interval, the ordinary debt that gives the same answer:
     * as many requests left, or as long a wait.
     */
    long equivalentDebt(long debt, long carried, long spentUnder) {
        long own = debt - carried;
        if (spentUnder >= interval || own > tolerance) {
            return debt;
        }
        long wait = carried - convert(tolerance - own, interval, spentUnder);
        return wait > 0 ? tolerance + wait : own + convert(carried, spentUnder, interval);
    }

    private long price(long amount, double factor) {
        if (factor == 1 && amount == cost) {
            return cost * interval;
        }
        double price = (double) amount * interval / factor;
        if (price >= MAX_DEBT) {
            return MAX_DEBT;
        }
        // Doubles lose the last ticks of a long interval, which would refuse the last request of a burst.
        return factor == 1 ? amount * interval : Math.max((long) price, 1);
    }
}
