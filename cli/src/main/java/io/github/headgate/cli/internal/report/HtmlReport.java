package io.github.headgate.cli.internal.report;

import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.io.UnusableInputException;
import io.github.headgate.cli.internal.replay.ReplayResult;
import io.github.headgate.cli.internal.replay.RequestCounts;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.web.util.HtmlUtils;

/** The result as one page, which has no script and fetches nothing. */
public final class HtmlReport {

    private static final int MOST_KEYS = 100;

    /** Only so many policies get plots and keys, so that the page stays small. */
    private static final int MOST_DETAILED = 100;

    private static final String HEAD = """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>Headgate replay</title>
            """;

    private final StringBuilder page = new StringBuilder(HEAD);
    private final ReplayResult result;

    private HtmlReport(ReplayResult result) {
        this.result = result;
    }

    /** Fails before a long replay, and keeps {@code --html *.log} from writing over the first log. */
    public static void checkTarget(Path file) {
        if (Files.isRegularFile(file) && !file.toString().matches("(?is).*\\.html?")) {
            throw new UnusableInputException(
                    "--html would write over " + file + ". Name a new file, or one that ends in .html.");
        } else if (Files.isDirectory(file)
                || !Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
            throw new UnusableInputException(
                    "--html names " + file + ", which is not a file in a directory that exists.");
        }
    }

    public static void write(ReplayResult result, Path file) {
        try {
            Files.writeString(
                    file,
                    new HtmlReport(result)
                            .render(new ClassPathResource("report.css", HtmlReport.class)
                                    .getContentAsString(StandardCharsets.UTF_8)));
        } catch (IOException failure) {
            throw UnusableInputException.of(file, failure);
        }
    }

    private String render(String style) {
        page.append("<style>\n").append(style).append("</style>\n");
        element("h1", Sentences.outcome(result));
        element("p", Sentences.scope(result));
        plots(result.total());
        list("Warnings", result.warnings());
        list("Not judged from the logs", result.notJudged());
        for (int i = 0; i < result.policies().size(); i++) {
            ReplayResult.OfPolicy policy = result.policies().get(i);
            element("h2", policy.name());
            element("p", policy.limits() + ". " + Sentences.outcome(policy, result.timeline()));
            if (i < MOST_DETAILED && policy.counts().refused() > 0) {
                plots(policy.counts());
                keys(policy);
            }
        }
        return page.toString();
    }

    /** Refusals have a plot of their own, because they are often too few to show on the scale of the requests. */
    private void plots(RequestCounts counts) {
        page.append("<div class=\"plots\">\n")
                .append(BarPlot.of("Requests", result.timeline(), counts::requestsIn))
                .append(BarPlot.of("Refused", result.timeline(), counts::refusedIn))
                .append("</div>\n");
    }

    private void keys(ReplayResult.OfPolicy policy) {
        page.append("<table>\n");
        row("th", "Key", "Refused", "Requests", "First refusal", "Last refusal");
        policy.keys().stream()
                .limit(MOST_KEYS)
                .forEach(key -> row(
                        "td",
                        key.name(),
                        Text.number(key.refused()),
                        Text.number(key.requests()),
                        Text.time(key.first()),
                        Text.time(key.last())));
        page.append("</table>\n");
        if (policy.keys().size() > MOST_KEYS) {
            element("p", Sentences.more(policy, MOST_KEYS));
        }
    }

    private void row(String tag, String... cells) {
        page.append("<tr>");
        Stream.of(cells).forEach(cell -> element(tag, cell));
        page.append("</tr>\n");
    }

    private void list(String title, List<String> items) {
        if (!items.isEmpty()) {
            element("h2", title);
            page.append("<ul>\n");
            items.forEach(item -> element("li", item));
            page.append("</ul>\n");
        }
    }

    /** All text from a log or a configuration reaches the page through here. */
    private void element(String tag, String text) {
        page.append('<')
                .append(tag)
                .append('>')
                .append(HtmlUtils.htmlEscape(text, "UTF-8"))
                .append("</")
                .append(tag)
                .append(">\n");
    }
}
