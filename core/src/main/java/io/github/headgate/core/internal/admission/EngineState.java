package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.KeyHistories;
import io.github.headgate.core.internal.hold.HoldTable;
import io.github.headgate.core.internal.override.OverrideTable;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.policy.TokenCounts;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.SharedUsage;
import io.github.headgate.core.internal.rate.TurnQueues;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.statistics.RequestTotals;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.usage.BillingListener;
import io.github.headgate.core.internal.usage.LocalUsage;
import io.github.headgate.core.internal.usage.OpenCharges;
import io.github.headgate.core.internal.usage.OverflowBudgets;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.SplitBounds;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.Ticker;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the engines of one instance share, and that so outlives reloads. Safe for any thread. */
public final class EngineState {

    /** How much is held for requests. All are zero when none is under way. */
    public record Held(int keys, int turnQueues, int waits) {}

    /**
     * A change to what a quota has served.
     *
     * @param added to its count
     * @param settled for good, and so due in a usage event
     * @param provisional the change to what open streams have been charged
     */
    record Billed(long added, long settled, long provisional) {}

    final Ticker ticker;
    final Clock clock;
    final Consumer<Throwable> faults;
    final HoldTable holds = new HoldTable();
    final KeyHistories histories = new KeyHistories();
    final OverflowBudgets localOverflow = new OverflowBudgets(() -> 1);
    final OverflowBudgets sharedOverflow =
            new OverflowBudgets(() -> store().fallback().instances());
    final SplitBounds splitBounds = new SplitBounds();
    final OpenCharges openCharges = new OpenCharges();
    final CallDescriber calls = new CallDescriber();
    final TurnQueues turns;
    final Waits waits;
    final LocalUsage localUsage;

    volatile JobListener jobs = JobListener.NOBODY;
    private volatile @Nullable BillingListener billing;
    private volatile List<BiConsumer<String, TokenCounts>> tokenListeners = List.of();

    private final @Nullable SharedStore store;
    private final @Nullable SharedUsage sharedUsage;
    private final OverrideTable overrides;
    private final RequestTotals totals = new RequestTotals();
    private volatile int mostAnonymousKeys = QuotaKey.USUAL_ANONYMOUS_KEYS;

    /**
     * @param store null if no limit may have {@code store: redis}
     * @param faults hears of those that come too late for a ticket's pending decision
     */
    public EngineState(
            Ticker ticker,
            Clock clock,
            @Nullable SharedStore store,
            UsageStore.ThresholdListener thresholds,
            Consumer<Throwable> faults) {
        KeyHasher.initialize();
        this.ticker = ticker;
        this.clock = clock;
        this.store = store;
        this.faults = faults;
        this.turns = new TurnQueues(ticker);
        this.waits = new Waits(ticker, turns);
        this.overrides = new OverrideTable(ticker);
        this.localUsage = new LocalUsage(thresholds, () -> mostAnonymousKeys);
        this.sharedUsage = store == null ? null : new SharedUsage(store, thresholds, () -> mostAnonymousKeys, ticker);
        if (store != null) {
            store.onTick(this::tick);
        }
    }

    private void tick() {
        boolean renewed = holds.tick();
        if (sharedUsage().catchUp() || renewed) {
            store().flush();
        }
    }

    void limitKeysTo(int maxKeys) {
        mostAnonymousKeys = Math.max(Math.min(maxKeys, QuotaKey.USUAL_ANONYMOUS_KEYS), maxKeys / 10);
    }

    @Nullable
    SharedStore storeIfAny() {
        return store;
    }

    SharedStore store() {
        return Objects.requireNonNull(store);
    }

    /** Only with a shared store. */
    public SharedUsage sharedUsage() {
        return Objects.requireNonNull(sharedUsage);
    }

    public LocalUsage localUsage() {
        return localUsage;
    }

    public OpenCharges openCharges() {
        return openCharges;
    }

    /** Null for nobody. */
    public void billTo(@Nullable BillingListener listener) {
        billing = listener;
    }

    /** Tells the split and the usage events, which hear only of what is served. */
    void bill(ActiveQuota quota, QuotaTerms terms, QuotaKey withSplit, Period period, Billed change) {
        if (!withSplit.equals(terms.key())) {
            quota.store().add(terms.ofSplit(withSplit), period, change.added());
        }
        BillingListener listener = billing;
        if (listener != null) {
            listener.onBilled(terms, withSplit, period, change.settled(), change.provisional());
        }
    }

    public void leaveJobsTo(JobListener listener) {
        jobs = listener;
    }

    /** The listener hears the model and the reported tokens of each call, on the request's thread. */
    public synchronized void onTokens(BiConsumer<String, TokenCounts> listener) {
        tokenListeners =
                Stream.concat(tokenListeners.stream(), Stream.of(listener)).toList();
    }

    /** Clients can make up names, so only a model with a price of its own is named. */
    void countTokens(Prices prices, @Nullable String requested, BodyReceipt body) {
        String model = Objects.requireNonNullElse(requested == null ? body.model() : requested, "");
        if (body.input() != BodyReceipt.UNREPORTED && body.input() + body.output() > 0) {
            tokenListeners.forEach(listener -> listener.accept(prices.lists(model) ? model : "other", body.tokens()));
        }
    }

    public OverrideTable overrides() {
        return overrides;
    }

    public RequestTotals totals() {
        return totals;
    }

    public CallDescriber calls() {
        return calls;
    }

    public Clock clock() {
        return clock;
    }

    public Ticker ticker() {
        return ticker;
    }

    public Held held() {
        return new Held(holds.keys(), turns.keys(), waits.size());
    }

    /** For a shutdown: refuses each request that waits, at once or once this time is up, if it cannot pass by then. */
    public void drain(Duration time) {
        waits.drain(time.toNanos());
    }
}
