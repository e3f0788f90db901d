package io.github.headgate.core.internal.admission;

import org.jspecify.annotations.Nullable;

/** How far a request has come since one of its claims was taken. That decides whether the claim stays paid. */
enum Progress {
    NOT_TAKEN,
    TAKEN,
    /** The client is sending a body that a policy has to read. */
    READING,
    ADMITTED,
    /** The gateway has tried to reach an upstream. */
    TRIED,
    /** An upstream or the application has the whole request. */
    SERVED;

    boolean reached(Progress other) {
        return compareTo(other) >= 0;
    }

    /** From where a rate limit stays paid. Quotas and budgets of tokens are billed, and are paid only once served. */
    static Progress ratePaidFrom(@Nullable Reason refusal, boolean byAddress) {
        if (refusal == null) {
            return READING; // A body that is broken off has cost the gateway as much as a bad one.
        }
        return switch (refusal) {
            case BAD_BODY, BODY_TOO_LARGE, BODY_TOO_SLOW -> READING;
            // Or keys could be guessed at any speed.
            case NO_CONSUMER, UNKNOWN_CONSUMER -> byAddress ? TAKEN : TRIED;
            default -> TRIED;
        };
    }
}
