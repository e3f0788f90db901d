package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.signal.Countdown;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One policy's counts and its operator's overrides. It outlives reloads for as long as the policy does. */
public final class PolicyState {

    /** A factor that an operator holds for a while. */
    public record PinnedFactor(double factor, Countdown time) {}

    public final LongAdder allowed = new LongAdder();
    public final LongAdder limited = new LongAdder();
    public final LongAdder shed = new LongAdder();
    public final LongAdder wouldReject = new LongAdder();

    /** How much longer an operator has the policy run dry; null if none ever did. */
    public volatile @Nullable Countdown dryRun;

    public volatile @Nullable PinnedFactor pinned;
}
