package io.github.headgate.core.internal.policy;

/**
 * The tokens of one call.
 *
 * @param cachedInput the part of the input that was read from a cache
 * @param cacheWrite the part that was written to one
 * @param reasoning a part of the output
 */
public record TokenCounts(long input, long cachedInput, long cacheWrite, long output, long reasoning) {

    public static TokenCounts of(long input, long output) {
        return new TokenCounts(input, 0, 0, output, 0);
    }

    public TokenCounts with(long otherInput, long otherOutput) {
        return new TokenCounts(otherInput, cachedInput, cacheWrite, otherOutput, reasoning);
    }
}
