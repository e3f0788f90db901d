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

    /** The part of {@code used} that the file lacks. It is negative after a refund or a reset. */
    long difference;

    /** Whether this process has raised {@code notified}, or reset it, since the last save. */
    boolean raised;

    boolean rearmed;

    UsageCounter(QuotaId quota, QuotaKey key, Period period) {
        this.quota = quota;
        this.id = key.id();
        this.label = key.label();
        this.anonymous = key.anonymous();
        this.period = period;
    }

    void setUsed(long count) {
        long bounded = Math.max(0, Math.min(Usage.MOST, count));
        difference += bounded - used;
        used = bounded;
    }

    /** Takes the file's row, and keeps this process's own changes on top of it. */
    void learn(UsageRow row) {
        used = Math.max(0, Math.min(Usage.MOST, row.used() + difference));
        if (!rearmed) {
            notified = raised ? Math.max(notified, row.notified()) : row.notified();
        }
        if (!unsaved) {
            limit = row.limit();
            label = row.key().label();
        }
    }

    /** A row whose {@code used} is the difference. */
    UsageRow toDifference() {
        return new UsageRow(quota, new QuotaKey(id, label, anonymous), period, difference, limit, notified);
    }

    /** Tells whether it has changed again since {@link #toDifference} gave the row. */
    boolean markSaved(UsageRow saved) {
        difference -= saved.used();
        if (notified == saved.notified()) {
            raised = false;
            rearmed = false;
        }
        return difference != 0 || raised || rearmed;
    }
}
