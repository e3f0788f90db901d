package io.github.headgate.core.internal.usage;

/**
 * One key's count in one period, as it is stored.
 *
 * @param limit the limit at the last request
 * @param notified the count of the highest threshold for which an event has been published
 */
public record UsageRow(QuotaId quota, QuotaKey key, Period period, long used, long limit, long notified) {}
