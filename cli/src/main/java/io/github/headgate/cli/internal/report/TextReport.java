package io.github.headgate.cli.internal.report;

import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.replay.ReplayResult;
import java.io.PrintWriter;
import java.util.List;

/** The result for a terminal. */
public final class TextReport {

    private static final int MOST_KEYS = 10;
    private static final String ROW = "  %9s %9s  %-19s  %-19s  %s%n";

    private TextReport() {}

    public static void print(ReplayResult result, PrintWriter out) {
        out.println(Sentences.scope(result));
        out.println(Sentences.outcome(result));
        for (ReplayResult.OfPolicy policy : result.policies()) {
            out.println();
            out.println(policy.name() + ": " + policy.limits());
            out.println("  " + Sentences.outcome(policy, result.timeline()));
            printKeys(policy, out);
        }
        printList("Warnings:", result.warnings(), out);
        printList("Not judged from the logs:", result.notJudged(), out);
    }

    private static void printKeys(ReplayResult.OfPolicy policy, PrintWriter out) {
        if (!policy.keys().isEmpty()) {
            out.printf(ROW, "Refused", "Requests", "First refusal", "Last refusal", "Key");
        }
        policy.keys().stream()
                .limit(MOST_KEYS)
                .forEach(key -> out.printf(
                        ROW,
                        Text.number(key.refused()),
                        Text.number(key.requests()),
                        Text.time(key.first()),
                        Text.time(key.last()),
                        key.name()));
        if (policy.keys().size() > MOST_KEYS) {
            out.println("  " + Sentences.more(policy, MOST_KEYS));
        }
    }

    private static void printList(String title, List<String> items, PrintWriter out) {
        if (!items.isEmpty()) {
            out.println();
            out.println(title);
            items.forEach(item -> out.println("- " + item));
        }
    }
}
