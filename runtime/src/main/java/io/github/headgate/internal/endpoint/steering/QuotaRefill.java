package io.github.headgate.internal.endpoint.steering;

import io.github.headgate.core.internal.override.Refill;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Usage;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Credits a key with what brings it back to its whole limit. Its count stays as it is. */
final class QuotaRefill implements Refill {

    /** Gives one credit, and keeps who did and why. */
    @FunctionalInterface
    interface Giver {
        void give(ActiveQuota quota, QuotaTerms terms, Period period, long amount);
    }

    private final ActiveQuota quota;
    private final QuotaTerms terms;
    private final String address;
    private Giver giver;
    private @Nullable Period period;
    private long credited;
    private long usedInOverflow;

    /** @param address whose overflow budget is refilled too */
    QuotaRefill(ActiveQuota quota, QuotaTerms terms, String address, Giver giver) {
        this.quota = quota;
        this.terms = terms;
        this.address = address;
        this.giver = giver;
    }

    /** For an undo, which another operator may ask for. */
    void giveBy(Giver other) {
        giver = other;
    }

    @Override
    public String key() {
        return terms.key().shown();
    }

    @Override
    public boolean reset() {
        Usage usage = quota.store().read(terms).join();
        if (!quota.store().knows(terms)) {
            throw new CompletionException(new IllegalStateException("Redis did not answer"));
        }
        period = usage.period();
        credited = Math.max(0, usage.used() - usage.credit().amount());
        if (credited > 0) {
            giver.give(quota, terms, period, credited);
        }
        usedInOverflow = quota.overflow().take(terms.quota(), period, address);
        return credited > 0 || usedInOverflow > 0;
    }

    @Override
    public void undo() {
        if (credited > 0) {
            giver.give(quota, terms, Objects.requireNonNull(period), -credited);
        }
        quota.overflow().add(terms.quota(), Objects.requireNonNull(period), address, usedInOverflow);
    }

    /** Several routes may lead to one count. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof QuotaRefill that
                && terms.quota().equals(that.terms.quota())
                && key().equals(that.key());
    }

    @Override
    public int hashCode() {
        return key().hashCode();
    }
}
