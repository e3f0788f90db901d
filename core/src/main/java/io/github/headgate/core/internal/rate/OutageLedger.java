package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.policy.Ticker;

/**
 * What this instance admitted under one shared rule while the store did not answer. It outlives reloads.
 *
 * @param share the instance's share of each budget. Unlike the mirror it survives a recovery, so that a store that
 *     comes and goes gives no fresh bursts
 * @param unreported what the store has not yet been told, at its plain cost
 */
public record OutageLedger(KeyTable share, KeyTable unreported) {

    public OutageLedger(Gcra[] windows, int maxKeys, Ticker ticker) {
        this(new KeyTable(windows, maxKeys, ticker), new KeyTable(windows, maxKeys, ticker));
    }
}
