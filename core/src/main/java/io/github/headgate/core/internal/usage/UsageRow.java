package io.github.headgate.core.internal.usage;

/**
 * One key's count in one period, as it is stored.
 *
 * @param limit the limit at the last request
 * @param notified the count of the highest threshold for which an event has been published
 */
public record UsageRow(
        QuotaId quota, QuotaKey key, Period period, long used, long limit, long notified, Credit credit) {

    /** With the key's limit as the terms have it, and no event. */
    public static UsageRow of(QuotaTerms terms, Period period, long used, Credit credit) {
        return new UsageRow(terms.quota(), terms.key(), period, used, terms.limit(), 0, credit);
    }
}
