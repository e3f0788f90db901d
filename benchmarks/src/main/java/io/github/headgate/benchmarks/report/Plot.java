package io.github.headgate.benchmarks.report;

import io.github.headgate.core.internal.signal.Figures;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Line charts, one above the other, as an SVG image. */
public final class Plot {
    /** Values at even steps along the x axis. */
    @SuppressWarnings("ArrayRecordComponent") // Lines are drawn, never compared.
    public record Line(String label, String colour, double[] values) {}

    public static final List<String> COLOURS = List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7");

    private static final int WIDTH = 760;
    private static final int LEFT = 60;
    private static final int SPAN = 560;
    private static final int HEIGHT = 160;
    private static final int PITCH = HEIGHT + 70;

    private final String xLabel;
    private final double xMost;
    private final StringJoiner body = new StringJoiner("\n", "", "\n");
    private int charts;

    public Plot(String xLabel, double xMost) {
        this.xLabel = xLabel;
        this.xMost = xMost;
    }

    /** Values above {@code most} run along the top edge. */
    public Plot chart(String title, double most, List<Line> lines) {
        int top = 30 + charts++ * PITCH;
        int floor = top + HEIGHT;
        text(LEFT, top - 12, "start", title);
        text(LEFT + SPAN / 2.0, floor + 32, "middle", xLabel);
        double yStep = step(most);
        double yMost = Math.ceil(most / yStep) * yStep;
        for (int i = 0; i * yStep <= yMost; i++) {
            double y = floor - i * yStep / yMost * HEIGHT;
            body.add(String.format(Locale.ROOT, "<path d=\"M%d %.1fh%d\" stroke=\"#ddd\"/>", LEFT, y, SPAN));
            text(LEFT - 6, y + 4, "end", Figures.rounded(i * yStep));
        }
        for (int i = 0; i * step(xMost) <= xMost; i++) {
            text(LEFT + i * step(xMost) / xMost * SPAN, floor + 16, "middle", Figures.rounded(i * step(xMost)));
        }
        // The first line is drawn last, on top.
        for (int i = lines.size() - 1; i >= 0; i--) {
            Line line = lines.get(i);
            int key = top + 8 + 18 * i;
            body.add(String.format(
                    Locale.ROOT,
                    "<path d=\"M%s M%d %dh16\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.6\"/>",
                    points(line.values(), floor, yMost),
                    LEFT + SPAN + 14,
                    key,
                    line.colour()));
            text(LEFT + SPAN + 36, key + 4, "start", line.label());
        }
        return this;
    }

    private static String points(double[] values, int floor, double yMost) {
        return IntStream.range(0, values.length)
                .mapToObj(i -> String.format(
                        Locale.ROOT,
                        "%.1f %.1f",
                        LEFT + (i + 0.5) / values.length * SPAN,
                        floor - Math.min(1, values[i] / yMost) * HEIGHT))
                .collect(Collectors.joining(" "));
    }

    /** A round distance that gives at most six ticks. */
    private static double step(double most) {
        double power = Math.pow(10, Math.floor(Math.log10(most / 6)));
        return power
                * DoubleStream.of(1, 2, 5)
                        .filter(times -> times * power * 6 >= most)
                        .findFirst()
                        .orElse(10);
    }

    private void text(double x, double y, String anchor, String words) {
        String escaped = words.replace("&", "&amp;").replace("<", "&lt;");
        body.add(String.format(
                Locale.ROOT, "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">%s</text>", x, y, anchor, escaped));
    }

    public String svg() {
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="#fff"/>
                %s</svg>
                """.formatted(WIDTH, charts * PITCH + 5, body);
    }
}
