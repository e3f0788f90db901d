package io.github.headgate.benchmarks.micro;

import java.util.Locale;

/** Prints figures as they come, and remembers whether any missed its target. */
final class ResultTable {

    private static final String ROW = "%-52s %10s %10s %8s  %s%n";

    private boolean missed;

    void section(String title, String first, String second) {
        System.out.printf("%n" + ROW, title, first, second, second.isEmpty() ? "" : "ratio", "target");
    }

    void row(String label, double first, Target target) {
        System.out.printf(ROW, label, figure(first), "", "", judge(target, first));
    }

    /** The target is for the first figure. */
    void row(String label, double first, double second, Target target) {
        System.out.printf(ROW, label, figure(first), figure(second), figure(first / second), judge(target, first));
    }

    /** The target is for the first figure over the second. */
    void ratio(String label, double first, double second, Target target) {
        double ratio = first / second;
        System.out.printf(ROW, label, figure(first), figure(second), figure(ratio), judge(target, ratio));
    }

    boolean missedAny() {
        return missed;
    }

    private String judge(Target target, double figure) {
        boolean met = target.test().test(figure);
        missed |= !met;
        return met ? target.text() : target.text() + "  MISSED";
    }

    private static String figure(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
    }
}
