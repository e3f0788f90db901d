package io.github.headgate.core.internal.quota;

import io.github.headgate.core.internal.memory.KeyMemory;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.Outage;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.Ticker;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The counts of the quotas with {@code store: redis}, as this instance knows them: what the store last said, and what it has
 * yet to be told. Safe for any thread.
 *
 * <p>A request that got no answer is decided here, and its amount is sent later. If its call turns out to have taken effect
 * after all, that is taken back. So each amount counts exactly once.
 */
public final class SharedUsage implements UsageStore {

    /** A credit or a refund elsewhere takes this long to show. */
    private static final long TRUSTED_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** After an outage so many counts are sent at a time, so that requests do not wait behind all the others. */
    private static final int CATCH_UP_WINDOW = 128;

    /** About what an entry of either map takes. */
    private static final long BYTES_A_COUNT = 500;

    private record Key(QuotaId quota, String id) {
        Key(QuotaTerms terms) {
            this(terms.quota(), terms.key().id());
        }
    }

    private record Known(UsageRow row, boolean refused, long learnedAt) {
        Period period() {
            return row.period();
        }

        long used() {
            return row.used();
        }
    }

    private record Count(Key key, long end) {}

    private final SharedStore store;
    private final ThresholdListener listener;
    private final IntSupplier mostAnonymousKeys;
    private final Ticker ticker;

    /** The least recently used first. This object's monitor guards it, and all below. */
    private final Map<Key, Known> known = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<Count, Unreported> unreported = new HashMap<>();

    /** Those with an amount that no operation is about to carry, the oldest first. */
    private final Set<Unreported> backlog = new LinkedHashSet<>();

    private final KeyMemory memoryOfKnown = new KeyMemory();
    private final KeyMemory memoryOfUnreported = new KeyMemory();
    private int posted;

    /** The spends whose calls failed, and of which the store has not yet said whether they took effect. */
    private int inDoubt;

    public SharedUsage(SharedStore store, ThresholdListener listener, IntSupplier mostAnonymousKeys, Ticker ticker) {
        this.store = store;
        this.listener = listener;
        this.mostAnonymousKeys = mostAnonymousKeys;
        this.ticker = ticker;
    }

    /** What the store said lately; null if nothing. The first refusal is left to the store, which may have an event for it. */
    public synchronized @Nullable Usage peek(QuotaTerms terms) {
        Known last = known.get(new Key(terms));
        if (last == null
                || ticker.read() - last.learnedAt() > TRUSTED_NANOS
                || terms.time() >= last.period().end()) {
            return null;
        }
        Usage usage = Usage.of(terms, last.period(), last.used(), last.row().credit());
        return usage.fits() || last.refused() ? usage : null;
    }

    /** Each instance may use its share of what it last knew to be left. */
    public synchronized Usage testAlone(QuotaTerms terms, Outage outage) {
        Known last = known.get(new Key(terms));
        Period period = periodOf(terms);
        UsageRow row =
                last != null && last.period().equals(period) ? last.row() : UsageRow.of(terms, period, 0, Credit.NONE);
        Unreported waiting = unreportedOf(terms);
        long own = waiting == null ? 0 : waiting.amount;
        Usage usage = Usage.of(terms, period, Math.max(0, row.used() + own), row.credit());
        if (waiting == null && terms.key().anonymous() && !hasRoomForUnreported()) {
            return outage.allows() ? usage.with(Usage.Result.NO_ROOM) : usage.withNoRoom();
        }
        if (outage.allows() || terms.ceiling() == QuotaTerms.UNENFORCED) {
            return usage.with(Usage.Result.FITS);
        }
        // Rounded up, so that the instances together can use all that is left.
        long share = outage.shareOf(row.credit().plus(terms.ceiling()) - row.used() + outage.instances() - 1);
        return usage.fits() && own > 0 && own + terms.need() > share ? usage.with(Usage.Result.OVER_SHARE) : usage;
    }

    @Override
    public synchronized boolean knows(QuotaTerms terms) {
        Known last = known.get(new Key(terms));
        return last != null
                ? terms.time() < last.period().end() || store.outage() == null
                : terms.key().anonymous() && store.outage() == null;
    }

    /** What the store last said of each count, for a store that has lost it. */
    public synchronized List<UsageRow> knownRows() {
        return known.values().stream()
                .map(Known::row)
                .filter(row -> row.used() > 0 || row.credit().amount() != 0)
                .toList();
    }

    /** Each with the whole amount that the store has not confirmed. */
    public synchronized List<UsageRow> unreportedRows() {
        return unreported.values().stream()
                .filter(count -> count.amount != 0)
                .map(count -> UsageRow.of(count.terms, count.period, count.amount, Credit.NONE))
                .toList();
    }

    private boolean hasRoomForUnreported() {
        return unreported.size() < mostAnonymousKeys.getAsInt()
                && memoryOfUnreported.allows((unreported.size() + 1) * BYTES_A_COUNT);
    }

    private Period periodOf(QuotaTerms terms) {
        Known last = known.get(new Key(terms));
        return terms.calendar().following(last == null ? null : last.period(), terms.time());
    }

    private @Nullable Unreported unreportedOf(QuotaTerms terms) {
        return unreported.isEmpty()
                ? null
                : unreported.get(new Count(new Key(terms), periodOf(terms).end()));
    }

    /** What the key has unreported is posted, so that it goes first and the question is about the sum. */
    public synchronized Question ask(Operation.OnUsage.Mode mode, QuotaTerms terms, long amount) {
        Unreported waiting = unreportedOf(terms);
        if (waiting != null && backlog.contains(waiting)) {
            post(waiting);
        }
        return new Question(mode, terms, amount);
    }

    @Override
    public CompletableFuture<Usage> read(QuotaTerms terms) {
        Question question = ask(Operation.OnUsage.Mode.READ, terms, 0);
        return store.exchange(List.of(question)).thenApply(heard -> {
            Operation.OnUsage.Answer answer = question.answer();
            return answer == null ? testAlone(terms, store.fallback()) : answer.usage();
        });
    }

    @Override
    public synchronized void add(QuotaTerms terms, Period period, long amount) {
        Count count = new Count(new Key(terms), period.end());
        if (amount == 0) {
            return;
        }
        Unreported waiting = unreported.computeIfAbsent(count, absent -> new Unreported(count, terms, period));
        waiting.terms = terms;
        waiting.amount = Math.min(Usage.MOST, waiting.amount + amount);
        if (amount < 0) {
            known.computeIfPresent(count.key(), (key, last) -> new Known(last.row(), false, last.learnedAt()));
        }
        if (!waiting.isPosted && store.outage() == null) {
            post(waiting);
        } else {
            onChange(waiting);
        }
    }

    private void post(Unreported waiting) {
        backlog.remove(waiting);
        waiting.isPosted = true;
        posted++;
        store.post(new Addition(waiting));
    }

    private void onChange(Unreported waiting) {
        if (!waiting.isPosted && waiting.amount != waiting.sent) {
            backlog.add(waiting);
        } else if (!waiting.isPosted) {
            backlog.remove(waiting);
            if (waiting.calls == 0) {
                unreported.remove(waiting.count);
            }
        }
    }

    /** Posts the next of the counts that the store has missed, and tells whether there were any. */
    public synchronized boolean catchUp() {
        memoryOfUnreported.shrinkTo((unreported.size() + 1) * BYTES_A_COUNT);
        boolean any = !backlog.isEmpty() && store.outage() == null;
        while (any && posted < CATCH_UP_WINDOW && !backlog.isEmpty()) {
            post(backlog.iterator().next());
        }
        return any;
    }

    /** The counts with changes that only this process knows. */
    public synchronized long unsaved() {
        return (long) unreported.size() + inDoubt;
    }

    /** A {@code late} answer may be older than the last one, and so never lowers a count. */
    private void learn(QuotaTerms terms, Operation.OnUsage.Answer answer, boolean late) {
        Usage usage = answer.usage();
        if (usage.result() == Usage.Result.NO_ROOM) {
            return;
        }
        UsageRow row = new UsageRow(
                terms.quota(),
                terms.key(),
                usage.period(),
                usage.used() + answer.taken(),
                terms.limit(),
                answer.to(),
                usage.credit());
        Known fresh = new Known(row, !usage.fits(), ticker.read());
        known.merge(
                new Key(terms),
                fresh,
                (old, same) -> old.period().start() >= fresh.period().end()
                                || (late && old.period().equals(fresh.period()) && old.used() > fresh.used())
                        ? old
                        : fresh);
        if (known.size() > PolicySet.DEFAULT_MAX_KEYS || !memoryOfKnown.allows(known.size() * BYTES_A_COUNT)) {
            known.remove(known.keySet().iterator().next());
        }
        if (answer.to() > answer.from()) {
            listener.onPassed(
                    terms, Usage.of(terms, row.period(), row.used(), row.credit()), answer.from(), answer.to());
        }
    }

    /** One count's amount that the store has not confirmed. */
    private static final class Unreported {
        final Count count;
        final Period period;
        QuotaTerms terms;
        long amount;

        /** The part of the amount that is in {@link #calls} whose effect is not known yet. */
        long sent;

        int calls;
        boolean isPosted;

        Unreported(Count count, QuotaTerms terms, Period period) {
            this.count = count;
            this.terms = terms;
            this.period = period;
        }
    }

    /** Carries whatever a count has unreported by the time that it is sent. */
    private final class Addition implements Operation.OnUsage {
        private final Unreported count;
        private final QuotaTerms terms;
        private long amount;
        private boolean sent;

        Addition(Unreported count) {
            this.count = count;
            this.terms = count.terms;
        }

        @Override
        public Mode mode() {
            return Mode.ADD;
        }

        @Override
        public QuotaTerms terms() {
            return terms;
        }

        @Override
        public Period period() {
            return count.period;
        }

        @Override
        public long amount() {
            synchronized (SharedUsage.this) {
                amount = count.amount - count.sent;
                count.sent += amount;
                count.calls++;
                count.isPosted = false;
                posted--;
                sent = true;
                return amount;
            }
        }

        @Override
        public int mostAnonymousKeys() {
            return mostAnonymousKeys.getAsInt();
        }

        @Override
        public void onAnswer(Answer answer) {
            end(answer, false);
        }

        @Override
        public void onFailure(boolean mayHaveApplied) {
            if (!mayHaveApplied) {
                onLateAnswer(null);
            }
        }

        @Override
        public void onLateAnswer(@Nullable Answer answer) {
            end(answer, true);
        }

        private void end(@Nullable Answer answer, boolean late) {
            synchronized (SharedUsage.this) {
                if (!sent) {
                    amount();
                }
                count.sent -= amount;
                count.calls--;
                if (answer != null) {
                    count.amount -= amount;
                    learn(terms, answer, late);
                }
                onChange(count);
            }
            if (answer != null && catchUp()) {
                store.flush();
            }
        }
    }

    /** An operation that a request or an operator waits for. */
    public final class Question implements Operation.OnUsage {
        private final Mode mode;
        private final QuotaTerms terms;
        private final long amount;
        private volatile @Nullable Answer answer;

        private Question(Mode mode, QuotaTerms terms, long amount) {
            this.mode = mode;
            this.terms = terms;
            this.amount = amount;
        }

        /** Null if the store gave none in time. */
        public @Nullable Answer answer() {
            return answer;
        }

        @Override
        public Mode mode() {
            return mode;
        }

        @Override
        public QuotaTerms terms() {
            return terms;
        }

        @Override
        public Period period() {
            return terms.calendar().periodAt(terms.time());
        }

        @Override
        public long amount() {
            return amount;
        }

        @Override
        public int mostAnonymousKeys() {
            return mostAnonymousKeys.getAsInt();
        }

        @Override
        public void onAnswer(Answer given) {
            synchronized (SharedUsage.this) {
                learn(terms, given, false);
            }
            answer = given;
        }

        @Override
        public void onFailure(boolean mayHaveApplied) {
            synchronized (SharedUsage.this) {
                inDoubt += mayHaveApplied ? 1 : 0;
            }
        }

        @Override
        public void onLateAnswer(@Nullable Answer late) {
            synchronized (SharedUsage.this) {
                inDoubt--;
                if (late != null) {
                    learn(terms, late, true);
                    add(terms, late.usage().period(), mode == Mode.SPEND ? -late.taken() : 0);
                }
            }
        }
    }
}
