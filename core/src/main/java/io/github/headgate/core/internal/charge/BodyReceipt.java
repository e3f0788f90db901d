package io.github.headgate.core.internal.charge;

import io.github.headgate.core.internal.policy.TokenCounts;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the upstream's response has said of its cost so far.
 *
 * @param status 0 if there was no response
 * @param tokens as reported. Their input may be {@link #UNREPORTED}
 * @param unreportedOutput an estimate of the text that came after the last report of the output
 * @param fields the latest value of each {@code cost-field}, by path
 * @param model as the response names it, in the spelling of the {@code model} selector
 * @param job null unless the response says for certain how a piece of work stands
 */
public record BodyReceipt(
        Result result,
        int status,
        TokenCounts tokens,
        long unreportedOutput,
        Map<String, Double> fields,
        @Nullable String model,
        @Nullable Job job) {

    public static final long UNREPORTED = -1;

    /** Of a request that never left the gateway, or got no answer. */
    public static final BodyReceipt NO_ANSWER = of(Result.FAILED, 0, UNREPORTED, 0);

    /** Of a request that the upstream is working on. */
    public static final BodyReceipt AWAITED = of(Result.SERVED, 0, UNREPORTED, 0);

    public enum Result {
        /** The upstream did the work, or was doing it when the client left. */
        SERVED,
        /** It answered with an error, or broke off. */
        FAILED,
        /** It did the work, but its body cannot be read. */
        UNREADABLE
    }

    /** Work that may go on after its response, and whose result is then read by its id. */
    public record Job(String id, boolean running) {}

    public static BodyReceipt of(Result result, int status, long input, long output) {
        return new BodyReceipt(result, status, TokenCounts.of(input, output), 0, Map.of(), null, null);
    }

    public long input() {
        return tokens.input();
    }

    public long output() {
        return tokens.output();
    }

    public boolean reportsNoTokens() {
        return input() == UNREPORTED && output() == 0;
    }

    /** Whether the upstream failed before it gave any output or any count. */
    public boolean showsNoWork() {
        return result == Result.FAILED && reportsNoTokens() && unreportedOutput == 0;
    }

    public boolean reportsAllTokens() {
        return input() != UNREPORTED && unreportedOutput == 0 && result != Result.UNREADABLE;
    }
}
