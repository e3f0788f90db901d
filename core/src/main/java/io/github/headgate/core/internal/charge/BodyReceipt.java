package io.github.headgate.core.internal.charge;

import java.util.Map;

/**
 * What the upstream's response has said of its cost so far.
 *
 * @param status 0 if there was no response
 * @param input the tokens reported, cached ones included, or {@link #UNREPORTED}
 * @param unreportedOutput an estimate of the text that came after the last report of {@code output}
 * @param fields the latest value of each {@code cost-field}, by path
 */
public record BodyReceipt(
        Result result,
        int status,
        long input,
        long cachedInput,
        long output,
        long unreportedOutput,
        Map<String, Double> fields) {

    public static final long UNREPORTED = -1;

    /** Of a request that never left the gateway, or got no answer. */
    public static final BodyReceipt NO_ANSWER = empty(Result.FAILED);

    /** Of a request that the upstream is working on. */
    public static final BodyReceipt AWAITED = empty(Result.SERVED);

    public enum Result {
        /** The upstream did the work, or was doing it when the client left. */
        SERVED,
        /** It answered with an error, or broke off. */
        FAILED,
        /** It did the work, but its body cannot be read. */
        UNREADABLE
    }

    private static BodyReceipt empty(Result result) {
        return new BodyReceipt(result, 0, UNREPORTED, 0, 0, 0, Map.of());
    }

    /** Whether the upstream failed before it gave any output or any count. */
    public boolean showsNoWork() {
        return result == Result.FAILED && input == UNREPORTED && output == 0 && unreportedOutput == 0;
    }

    public boolean reportsAllTokens() {
        return input != UNREPORTED && unreportedOutput == 0 && result != Result.UNREADABLE;
    }
}
