package io.github.headgate.core.internal.quota;

import io.github.headgate.core.internal.charge.BodyPrice;
import io.github.headgate.core.internal.usage.QuotaCalendar;
import io.github.headgate.core.internal.usage.QuotaClaim;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One quota of one policy, ready for requests. */
public final class ActiveQuota {
    final QuotaOptions options;
    final QuotaId id;
    final @Nullable BodyPrice price;
    final UsageStore store;
    final QuotaStatistics statistics;
    final Clock clock;
    final Set<Selector> reveal;

    /** {@code warn-at} and the limit itself, in rising order. */
    final List<Integer> thresholds;

    public ActiveQuota(
            QuotaOptions options, UsageStore store, QuotaStatistics statistics, Clock clock, Set<Selector> reveal) {
        this.options = options;
        this.id = new QuotaId(options.name(), options.per());
        this.store = store;
        this.price = BodyPrice.of(options.charge());
        this.statistics = statistics;
        this.clock = clock;
        this.reveal = reveal;
        this.thresholds = Stream.concat(options.warnAt().stream(), Stream.of(100))
                .distinct()
                .sorted()
                .toList();
    }

    public QuotaOptions options() {
        return options;
    }

    /** Null unless the amount of its charge is in the response's body. */
    public @Nullable BodyPrice price() {
        return price;
    }

    public QuotaStatistics statistics() {
        return statistics;
    }

    public List<QuotaStatistics.KeyUsage> fullestKeys() {
        return statistics.fullestKeys(now());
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

    long limitFor(ConsumerSettings consumer) {
        Long own = consumer.limits().get(options.name());
        return own == null ? options.limit() : own;
    }

    /** A claim that asks for nothing, for the caller's own count. */
    public QuotaClaim claimOf(Caller caller) {
        return emptyClaim(
                QuotaKey.of(options.selectors(), caller, reveal), ConsumerSettings.of(caller, options.selectors()));
    }

    /** The same for the key that reports show under this name. */
    public QuotaClaim claimOf(String key) {
        return emptyClaim(QuotaKey.ofShown(options.selectors(), key), ConsumerSettings.NONE);
    }

    private QuotaClaim emptyClaim(QuotaKey key, ConsumerSettings consumer) {
        return new QuotaClaim(
                id, key, calendarFor(consumer), limitFor(consumer), QuotaClaim.UNENFORCED, 0, 0, List.of(), now());
    }

    public UsageStore store() {
        return store;
    }
}
