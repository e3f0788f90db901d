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
    private @Nullable Usage before;

    public QuotaRefill(ActiveQuota quota, QuotaTerms terms, String shown) {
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
        return quota.store().reset(terms).join();
    }

    @Override
    public void undo() {
        Usage taken = Objects.requireNonNull(before);
        Usage now = quota.store().read(terms).join();
        // A store would charge what an ended period had used to the next one.
        if (now.period().equals(taken.period())) {
            quota.store().add(terms, taken.period(), taken.used());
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
