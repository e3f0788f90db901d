package io.github.headgate.core.internal.quota;

import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.rate.Receipt;

/** What a response costs under a {@code charge}, in rate limits and quotas alike. */
public final class Charges {
    private Charges() {}

    public static long amountOf(Charge charge, long cost, Receipt receipt) {
        return charge.costHeader() == null
                ? cost
                : receipt.amountIn(charge.costHeader()).orElse(cost);
    }
}
