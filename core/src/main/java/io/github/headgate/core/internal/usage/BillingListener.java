package io.github.headgate.core.internal.usage;

/** Hears what each request is billed, on any thread. It must be quick. */
@FunctionalInterface
public interface BillingListener {

    /**
     * Either amount may be zero.
     *
     * @param key with the request's {@link Split}
     * @param settled what the request has cost, once that is known for good
     * @param provisional the change in what an open stream has been charged so far
     */
    void onBilled(QuotaTerms terms, QuotaKey key, Period period, long settled, long provisional);
}
