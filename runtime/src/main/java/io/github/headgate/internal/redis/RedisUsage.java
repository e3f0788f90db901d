package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.quota.SharedUsage;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.Notes;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;

/** How far Redis has the counts of the quotas with {@code store: redis}. */
record RedisUsage(SharedUsage counts, RedisStore store, Clock clock) implements LastingUsage {

    private static final Duration LONGEST_CLOSE = Duration.ofSeconds(5);

    @Override
    public RedisUsageHistory history() {
        return new RedisUsageHistory(store.link, store.link::connectionOrThrow);
    }

    @Override
    public Notes notes() {
        return new RedisNotes(store.link);
    }

    @Override
    public List<Boolean> adjust(List<Adjustment> adjustments) {
        return history().adjust(adjustments);
    }

    @Override
    public Health health() {
        long unsaved = counts.unsaved();
        String outage = store.link.breaker.problem();
        String cause = outage != null ? outage : store.link.usageProblem.current();
        return new Health(unsaved, unsaved == 0 || cause == null ? null : "Redis does not take it (" + cause + ")");
    }

    @Override
    public void save() {
        counts.catchUp();
        store.sender.flush();
    }

    @Override
    public void onLoss(BiConsumer<Long, Long> listener) {
        store.losses.tell(seconds -> {
            long now = clock.instant().getEpochSecond();
            listener.accept(now - Math.min(now, seconds), now);
        });
    }

    @Override
    public void close() {
        save();
        store.sender.drain(() -> counts.unsaved() == 0, LONGEST_CLOSE);
    }

    @Override
    public Leftovers leftovers() {
        store.disconnect();
        List<String> doubts = store.sender.journal.giveUpDoubts().stream()
                .map(LeftDoubt::textOf)
                .toList();
        return new Leftovers(counts.unreportedRows(), doubts);
    }

    @Override
    public void resolve(String doubt) {
        adjust(LeftDoubt.undo(doubt, store.link));
    }
}
