package io.github.headgate.cli.internal.report;

import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.replay.Timeline;
import io.github.headgate.internal.endpoint.view.Phrases;
import java.util.Locale;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** A count over time, as inline SVG. The labels are HTML around it, so they keep their size on any screen. */
final class BarPlot {

    private static final int HEIGHT = 100;

    /** A single refusal must show beside thousands. */
    private static final double LOWEST_BAR = 1.5;

    /** So many fit a phone. */
    private static final int MOST_LABELS = 4;

    private BarPlot() {}

    static String of(String title, Timeline timeline, IntUnaryOperator countIn) {
        int highest = IntStream.range(0, timeline.slots()).map(countIn).max().orElseThrow();
        StringBuilder bars = new StringBuilder();
        for (int slot = 0; slot < timeline.slots(); slot++) {
            int count = countIn.applyAsInt(slot);
            if (count > 0) {
                double height = Math.max(LOWEST_BAR, (double) HEIGHT * count / highest);
                bars.append(String.format(
                        Locale.ROOT,
                        "<rect x=\"%d\" y=\"%.1f\" width=\"0.85\" height=\"%.1f\"><title>%s: %,d</title></rect>",
                        slot,
                        HEIGHT - height,
                        height,
                        Text.time(timeline.startOf(slot)),
                        count));
            }
        }
        String caption = title + " in each " + Phrases.time(timeline.slot()) + ", at most " + Text.number(highest);
        return String.format(
                Locale.ROOT,
                """
                <figure class="%s">
                <figcaption>%s</figcaption>
                <svg role="img" aria-label="%2$s" viewBox="0 0 %d %d" preserveAspectRatio="none">%s</svg>
                <div class="axis">%s</div>
                </figure>
                """,
                title.toLowerCase(Locale.ROOT),
                caption,
                timeline.slots(),
                HEIGHT,
                bars,
                axis(timeline));
    }

    /** Each label starts at its time, and has the date under it where that is new. */
    private static String axis(Timeline timeline) {
        int step = (timeline.slots() + MOST_LABELS - 1) / MOST_LABELS;
        StringBuilder labels = new StringBuilder();
        String lastDate = "";
        for (int slot = 0; slot + step <= timeline.slots(); slot += step) {
            String[] dateAndTime = Text.time(timeline.startOf(slot)).split(" ", 2);
            labels.append(String.format(
                    Locale.ROOT,
                    "<span style=\"width:%.2f%%\">%s<br>%s</span>",
                    100.0 * step / timeline.slots(),
                    dateAndTime[1],
                    dateAndTime[0].equals(lastDate) ? "" : dateAndTime[0]));
            lastDate = dateAndTime[0];
        }
        return labels.toString();
    }
}
