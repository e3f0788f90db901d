package io.github.headgate.core.internal.table;

import io.github.headgate.core.internal.policy.Boost;

/**
 * What makes a request's price differ from the plain one for a while. A key remembers both, so that what it spent can
 * be counted anew when they end. See {@link KeyPrices}.
 */
public final class Pricing {

    public static final Pricing PLAIN = new Pricing(1, 1);

    /** The policy's factor while that is under 1, and otherwise 1. */
    public final double reduction;

    /** The boost of the client that owns the key. */
    public final double boost;

    final boolean plain;

    public Pricing(double policyFactor, double boost) {
        this.reduction = Math.min(1, policyFactor);
        this.boost = boost;
        this.plain = reduction == 1 && (boost == 1 || boost == Boost.UNKNOWN);
    }

    public boolean isPlain() {
        return reduction == 1 && boost == 1;
    }

    /** For a later charge or refund, by when the boost may have changed. */
    public Pricing withBoostUnknown() {
        return new Pricing(reduction, Boost.UNKNOWN);
    }

    /** What a request pays on top of its plain price, as a multiple of that. */
    double surcharge() {
        return 1 / reduction - 1;
    }
}
