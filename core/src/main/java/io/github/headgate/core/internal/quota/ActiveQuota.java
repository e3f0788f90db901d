package io.github.headgate.core.internal.quota;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.usage.OverflowBudgets;
import io.github.headgate.core.internal.usage.QuotaCalendar;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.core.internal.usage.UsageStore;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** One quota of one policy, ready for requests. */
public final class ActiveQuota {
    final QuotaOptions options;
    final QuotaId id;

    final UsageStore store;
    final OverflowBudgets overflow;
    final QuotaStatistics statistics;
    final Clock clock;
    final Set<Selector> reveal;

    /** {@code warn-at} and the limit itself, in rising order. */
    final List<Integer> thresholds;

    public ActiveQuota(
            QuotaOptions options,
            UsageStore store,
            OverflowBudgets overflow,
            QuotaStatistics statistics,
            Clock clock,
            Set<Selector> reveal) {
        this.options = options;
        this.id = QuotaId.of(options);
        this.store = store;
        this.overflow = overflow;

        this.statistics = statistics;
        this.clock = clock;
        this.reveal = reveal;
        this.thresholds = Stream.concat(options.warnAt().stream(), Stream.of(100))
                .distinct()
                .sorted()
                .toList();
    }

    public QuotaId id() {
        return id;
    }

    public QuotaOptions options() {
        return options;
    }

    public QuotaStatistics statistics() {
        return statistics;
    }

    long now() {
        return Math.floorDiv(clock.millis(), 1000);
    }

    QuotaCalendar calendarFor(ConsumerSettings consumer) {
        return new QuotaCalendar(
                options.per(),
                Objects.requireNonNullElse(consumer.zone(), options.zone()),
                Objects.requireNonNullElse(consumer.anchor(), QuotaCalendar.NEW_YEAR));
    }

    public long limitFor(ConsumerSettings consumer) {
        Long own = consumer.limits().get(options.name());
        return own == null ? options.limit() : own;
    }

    /** Terms that ask for nothing, for the caller's own count. */
    public QuotaTerms termsOf(Caller caller) {
        return emptyTerms(
                QuotaKey.of(options.selectors(), caller, reveal), ConsumerSettings.of(caller, options.selectors()));
    }

    /** The same for the key that reports show under this name. */
    public QuotaTerms termsOf(String key) {
        return emptyTerms(QuotaKey.ofShown(options.selectors(), key), ConsumerSettings.NONE);
    }

    /** For adding to the count of a request that was admitted at that time, perhaps by another process. */
    public QuotaTerms termsOf(UsageRow count, long time) {
        return new QuotaTerms(
                id,
                count.key(),
                calendarFor(ConsumerSettings.NONE),
                count.limit(),
                QuotaTerms.UNENFORCED,
                0,
                0,
                thresholds,
                time);
    }

    private QuotaTerms emptyTerms(QuotaKey key, ConsumerSettings consumer) {
        return new QuotaTerms(
                id, key, calendarFor(consumer), limitFor(consumer), QuotaTerms.UNENFORCED, 0, 0, List.of(), now());
    }

    /** How the count stands that decides the caller's requests: its key's, or else its overflow budget. It never fails. */
    public CompletableFuture<Usage> standingOf(QuotaTerms terms, Caller caller) {
        String address = caller.address();
        return store.read(terms)
                .thenApply(own ->
                        own.result() == Usage.Result.NO_ROOM ? overflow.test(terms, own.period(), address) : own);
    }

    public OverflowBudgets overflow() {
        return overflow;
    }

    public UsageStore store() {
        return store;
    }
}
