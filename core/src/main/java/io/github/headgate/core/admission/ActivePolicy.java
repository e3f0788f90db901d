package io.github.headgate.core.admission;

import io.github.headgate.core.policy.Policy;

/** A policy of one generation, with its ledger. */
record ActivePolicy(Policy policy, Ledger ledger) {

    boolean runsDry() {
        return policy.dryRun() || ledger.suspension.nanosLeft() > 0;
    }
}
