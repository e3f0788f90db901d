package io.github.headgate.cli.internal.replay;

import java.util.List;

/**
 * What a replay found. Times are in nanoseconds since 1970.
 *
 * @param total without the refusals of dry runs
 * @param waited the requests that were admitted after waiting for their turn
 * @param policies those that refuse the most come first
 * @param notJudged every way in which a gateway could decide otherwise
 */
public record ReplayResult(
        RequestCounts total,
        long skipped,
        long first,
        long last,
        Timeline timeline,
        int clients,
        int clientsRefused,
        long waited,
        List<OfPolicy> policies,
        List<String> warnings,
        List<String> notJudged) {

    /** Clients are counted up to here, which is just under what fills a table of two million slots. */
    public static final int MOST_COUNTED = 1_500_000;

    /**
     * What one policy has done.
     *
     * @param judged whether it has any limit that a log can judge
     * @param keys those that it refused, the most refused first
     */
    public record OfPolicy(
            String name, String limits, boolean dryRun, boolean judged, RequestCounts counts, List<Key> keys) {}

    /** The times are those of its first and last refusal. */
    public record Key(String name, long requests, long refused, long first, long last) {}
}
