package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;

/** What makes two quotas share their counts, in any policy and after a reload. */
public record QuotaId(String name, CalendarUnit per) {

    /** No quota's name has a slash. */
    private static final String SPLITS = "/by";

    /** Under which the parts of its counts are stored; see {@link Split}. */
    public QuotaId splits() {
        return new QuotaId(name + SPLITS, per);
    }

    public boolean isOfSplits() {
        return name.endsWith(SPLITS);
    }
}
