package io.github.headgate.core.internal.charge;

/**
 * What one key's recent calls turned out to cost. Immutable.
 *
 * @param estimatedInput a decaying sum of the prompts' estimates
 * @param reportedInput the same of what the upstream counted for them
 * @param usual the mean output, or the mean {@code cost-field}; negative before the first call
 */
public record KeyHistory(double estimatedInput, double reportedInput, double usual) {

    public static final KeyHistory NONE = new KeyHistory(0, 0, -1);

    /** The sums remember about fifty calls, and the mean about eight. */
    private static final double SUM_DECAY = 0.98;

    private static final double MEAN_WEIGHT = 0.125;

    /**
     * No tokenizer is further from the estimate. Beyond it, the input was not in the body, as with a stored
     * conversation.
     */
    private static final double LARGEST_CORRECTION = 4;

    /**
     * Corrects an estimate for the upstream's tokenizer. The prompt itself counts as one call that was estimated
     * rightly, so that the fixed overhead of a few short prompts is not multiplied into a long one.
     */
    public long inputOf(Prompt prompt) {
        double tokens = (double) prompt.tokens();
        double correction = tokens == 0 ? 1 : (reportedInput + tokens) / (estimatedInput + tokens);
        return (long) Math.ceil(tokens * Math.max(1 / LARGEST_CORRECTION, Math.min(LARGEST_CORRECTION, correction)));
    }

    public long usualOr(long otherwise) {
        return usual < 0 ? otherwise : (long) Math.ceil(usual);
    }

    public KeyHistory after(long estimated, long reported, long amount) {
        return new KeyHistory(
                estimatedInput * SUM_DECAY + (double) estimated,
                reportedInput * SUM_DECAY + (double) reported,
                usual < 0 ? (double) amount : usual + ((double) amount - usual) * MEAN_WEIGHT);
    }
}
