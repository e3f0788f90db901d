package io.github.headgate.core.internal.charge;

/**
 * What a request's body says of its size, in tokens.
 *
 * @param tokens an estimate that knows no model's tokenizer
 * @param leastTokens fewer than any common tokenizer would make of it
 * @param declaredOutput the most output that it asks for, or {@link #UNDECLARED}
 */
public record Prompt(long tokens, long leastTokens, long declaredOutput) {

    public static final long UNDECLARED = -1;

    /** Of a body that is not JSON. */
    public static final Prompt UNKNOWN = new Prompt(1, 0, UNDECLARED);

    /** Of a request with no body. */
    public static final Prompt NONE = new Prompt(0, 0, 0);

    /** Whether the body was read, and has text. */
    public boolean hasText() {
        return leastTokens > 0;
    }
}
