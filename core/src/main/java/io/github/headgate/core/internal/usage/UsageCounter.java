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
    Credit credit = Credit.NONE;
    boolean unsaved;

    /** The part of {@code used} that the file lacks. It is negative after a refund. */
    long difference;

    /** Whether this process has raised {@code notified} since the last save. */
    boolean raised;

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
        notified = Math.max(notified, row.notified());
        credit = row.credit().equals(Credit.NONE) ? Credit.NONE : row.credit();
        if (!unsaved) {
            limit = row.limit();
            label = row.key().label();
        }
    }

    /** A row whose {@code used} is the difference. */
    UsageRow toDifference() {
        return new UsageRow(
                quota, new QuotaKey(id, label, anonymous), period, difference, limit, notified, Credit.NONE);
    }

    /** Tells whether it has changed again since {@link #toDifference} gave the row. */
    boolean markSaved(UsageRow saved) {
        difference -= saved.used();
        raised &= notified != saved.notified();
        return difference != 0 || raised;
    }
}
