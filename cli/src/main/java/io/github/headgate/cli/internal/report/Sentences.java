package io.github.headgate.cli.internal.report;

import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.replay.ReplayResult;
import io.github.headgate.cli.internal.replay.RequestCounts;
import io.github.headgate.cli.internal.replay.Timeline;
import io.github.headgate.internal.endpoint.view.Phrases;
import java.util.stream.Collectors;

/** What the text and the page both say. */
final class Sentences {

    /** In the headline. Those that refuse the most come first. */
    private static final int MOST_DRY_RUNS = 3;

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
        String dryRuns = result.policies().stream()
                .filter(policy -> policy.dryRun() && policy.counts().refused() > 0)
                .limit(MOST_DRY_RUNS)
                .map(policy -> "The dry run " + policy.name() + " would refuse "
                        + Phrases.count(policy.counts().refused(), "request") + " ("
                        + Text.percent(policy.counts().refused(), total.requests()) + ").")
                .collect(Collectors.joining(" "));
        if (result.policies().stream()
                        .noneMatch(policy -> policy.judged() && policy.counts().requests() > 0)
                && total.refused() == 0) {
            return "Nothing was judged: no request meets a limit that a log can judge.";
        } else if (total.refused() == 0) {
            return (dryRuns.isEmpty() ? "No request would be refused." : dryRuns + " No live policy would refuse any.")
                    + waited;
        }
        return Phrases.count(total.refused(), "request") + " (" + Text.percent(total.refused(), total.requests())
                + ") from " + clients(result.clientsRefused())
                + (result.clients() < ReplayResult.MOST_COUNTED
                        ? " (" + Text.percent(result.clientsRefused(), result.clients()) + ")"
                        : "")
                + " would be refused." + waited + (dryRuns.isEmpty() ? "" : " " + dryRuns);
    }

    static String outcome(ReplayResult.OfPolicy policy, Timeline timeline) {
        RequestCounts counts = policy.counts();
        if (!policy.judged()) {
            return "It has no limit that a log can judge.";
        } else if (counts.refused() == 0) {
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
