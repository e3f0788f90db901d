package io.github.headgate.spi;

import java.time.Instant;

/**
 * An application event: a key has reached a {@code warn-at} share of a quota, or the limit. It is published once in each
 * period, by one instance of the fleet, on a thread where a listener may block.
 *
 * <p><b>Application API.</b>
 *
 * @param key as in the usage report; the consumer's name for a quota that selects by consumer
 * @param percent the share of the limit that was reached, which is 100 for the limit itself
 * @param limit with the key's credits in it
 * @param from the start of the period
 * @param to its end, when the count starts again; {@link Instant#MAX} for a lifetime
 */
public record QuotaEvent(String quota, String key, int percent, long used, long limit, Instant from, Instant to) {}
