package io.github.headgate.cli.internal.report;

import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.replay.ReplayResult;
import io.github.headgate.cli.internal.replay.RequestCounts;
import io.github.headgate.cli.internal.replay.Timeline;
import io.github.headgate.internal.endpoint.view.Phrases;

/** What the text and the page both say. */
final class Sentences {

    private Sentences() {}

    static String scope(ReplayResult result) {
        return Phrases.count(result.total().requests(), "request") + " from "
                + clients(result.clients()) + ", from " + Text.time(result.first()) + " to "
                + Text.time(result.last()) + " UTC."
                + (result.skipped() == 0 ? "" : " Skipped " + Phrases.count(result.skipped(), "unreadable line") + ".");
    }

    static String outcome(ReplayResult result) {
        RequestCounts total = result.total();
        String waited = result.waited() == 0
                ? ""
                : " " + Phrases.count(result.waited(), "request") + " would pass after a wait.";
        if (total.refused() == 0) {
            return "No request would be refused." + waited;
        }
        return Phrases.count(total.refused(), "request") + " (" + Text.percent(total.refused(), total.requests())
                + ") from " + clients(result.clientsRefused())
                + (result.clients() < ReplayResult.MOST_COUNTED
                        ? " (" + Text.percent(result.clientsRefused(), result.clients()) + ")"
                        : "")
                + " would be refused." + waited;
    }

    static String outcome(ReplayResult.OfPolicy policy, Timeline timeline) {
        RequestCounts counts = policy.counts();
        if (counts.refused() == 0) {
            return counts.requests() == 0
                    ? "No request meets it."
                    : "It refuses none of " + Phrases.count(counts.requests(), "request") + ".";
        }
        int worst = counts.worstSlot();
        return (policy.dryRun() ? "If it were live, it would refuse " : "It refuses ") + Text.number(counts.refused())
                + " of " + Phrases.count(counts.requests(), "request")
                + " (" + Text.percent(counts.refused(), counts.requests()) + "), from "
                + Phrases.count(policy.keys().size(), "key") + ". The worst "
                + Phrases.time(timeline.slot()) + ", with " + Text.number(counts.refusedIn(worst)) + ", began at "
                + Text.time(timeline.startOf(worst)) + ".";
    }

    private static String clients(int counted) {
        return (counted < ReplayResult.MOST_COUNTED ? "" : "at least ") + Phrases.count(counted, "client");
    }

    /** Of a list of keys that is cut short. */
    static String more(ReplayResult.OfPolicy policy, int shown) {
        return "And " + Text.number(policy.keys().size() - shown) + " more, which --json lists.";
    }
}
