package io.github.headgate.core.admission;

import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.signal.Countdown;
import java.util.concurrent.atomic.LongAdder;

/** One policy's counts and its operator's overrides. It outlives generations for as long as the policy does. */
final class Ledger {

    final LongAdder allowed = new LongAdder();
    final LongAdder limited = new LongAdder();
    final LongAdder shed = new LongAdder();
    final LongAdder wouldReject = new LongAdder();

    /** How much longer the policy runs dry. */
    final Countdown suspension;
    /** How much longer its factor is held at {@code pinnedFactor}. */
    final Countdown pin;

    volatile double pinnedFactor = 1;

    Ledger(Ticker ticker) {
        suspension = new Countdown(ticker);
        pin = new Countdown(ticker);
    }
}
