package io.github.headgate.core.internal.hold;

import io.github.headgate.core.policy.RedisOptions;
import java.time.Duration;
import java.util.concurrent.CompletionStage;

/** Where a fleet's instances tell each other how much they hold. No method blocks. */
public interface SharedHolds {

    /** An instance's amount counts for this long after it was last written, which is how a dead one's comes back. */
    Duration LIFE = Duration.ofSeconds(8);

    /**
     * How a key stood, and what this instance got.
     *
     * @param others what the other instances hold
     */
    record Answer(long others, long granted) {}

    /** Sets what this instance holds to {@code own}, plus as much of {@code wanted} as keeps the fleet within the limit. */
    CompletionStage<Answer> write(String key, long own, long wanted, long limit);

    boolean isReachable();

    RedisOptions.OnFailure onFailure();

    int instances();

    /** Runs a quick task later, and gives the means to cancel it. */
    Runnable schedule(Runnable task, Duration delay);
}
