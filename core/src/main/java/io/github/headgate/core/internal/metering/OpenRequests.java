package io.github.headgate.core.internal.metering;

import io.github.headgate.core.internal.charge.KeyHistories;
import io.github.headgate.core.internal.hold.HoldTable;
import io.github.headgate.core.internal.waiting.TurnQueues;
import io.github.headgate.core.policy.Ticker;

/** What the requests that are running or waiting have in common. It outlives generations, as they do. */
public record OpenRequests(HoldTable holds, TurnQueues turns, KeyHistories histories) {

    public OpenRequests(Ticker ticker) {
        this(new HoldTable(), new TurnQueues(ticker), new KeyHistories());
    }
}
