package io.github.headgate.core.internal.usage;

import org.jspecify.annotations.Nullable;

/** One key's count in one period. {@link LocalUsage}'s lock guards it. It is flat, because there may be millions. */
final class UsageCounter {
    final QuotaId quota;
    final String id;
    final boolean anonymous;
    final Period period;

    @Nullable
    String label;

    long used;
    long limit;
    long notified;
    boolean unsaved;

    UsageCounter(QuotaId quota, QuotaKey key, Period period) {
        this.quota = quota;
        this.id = key.id();
        this.label = key.label();
        this.anonymous = key.anonymous();
        this.period = period;
    }

    UsageRow toRow() {
        return new UsageRow(quota, new QuotaKey(id, label, anonymous), period, used, limit, notified);
    }
}
