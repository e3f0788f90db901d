package io.github.headgate.core.internal.override;

import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Usage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sets one key's count in the present period of a quota to zero. */
public final class QuotaRefill implements Refill {

    private final ActiveQuota quota;
    private final QuotaTerms terms;
    private final String shown;
    private final String address;
    private @Nullable Usage before;
    private long beforeInOverflow;

    /** @param address whose overflow budget is refilled too */
    public QuotaRefill(ActiveQuota quota, QuotaTerms terms, String shown, String address) {
        this.address = address;
        this.quota = quota;
        this.terms = terms;
        this.shown = shown;
    }

    @Override
    public String key() {
        return shown;
    }

    @Override
    public boolean reset() {
        before = quota.store().read(terms).join();
        quota.statistics().forget(shown);
        beforeInOverflow = quota.overflow().take(terms.quota(), before.period(), address);
        return quota.store().reset(terms).join() || beforeInOverflow > 0;
    }

    @Override
    public void undo() {
        Usage taken = Objects.requireNonNull(before);
        Usage now = quota.store().read(terms).join();
        // A store would charge what an ended period had used to the next one.
        if (now.period().equals(taken.period())) {
            quota.store().add(terms, taken.period(), taken.used());
            quota.overflow().add(terms.quota(), taken.period(), address, beforeInOverflow);
        }
    }

    /** Several routes may lead to one count. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof QuotaRefill that
                && terms.quota().equals(that.terms.quota())
                && shown.equals(that.shown);
    }

    @Override
    public int hashCode() {
        return shown.hashCode();
    }
}
