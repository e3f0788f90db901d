package io.github.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.testing.Browser;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;

class HtmlReportTest {

    private static final String MARKUP = "</td><img src=x onerror=alert(1)><script>alert(2)</script>&amp;";

    @TempDir
    Path directory;

    private static String log() {
        Random random = new Random(1);
        return "time\tip\tuser\n"
                + IntStream.range(0, 4000)
                        .mapToObj(i -> (1772409600 + (int) Math.abs(1800 + 600 * random.nextGaussian())) + "\t192.0.2."
                                + (int) Math.pow(200, random.nextDouble()) + "\t" + (i % 9 == 0 ? MARKUP : "") + "\n")
                        .collect(Collectors.joining());
    }

    @Test
    void thePageShowsTheResultAndTextFromTheLogStaysText() throws IOException {
        Path report = directory.resolve("report.html");
        Run run = Run.replay("headgate: {limit: 6/1m, guard: true}", log(), "--html", report.toString());

        try (Browser browser = Browser.open()) {
            browser.driver().get(report.toUri().toString());
            assertThat(browser.text("h1")).startsWith(Text.number(run.number("/refused")) + " requests");
            assertThat(browser.text("table")).contains(MARKUP, "192.0.2.1");
            assertThat(browser.driver().findElements(By.cssSelector("script, img, link, [src], [href]")))
                    .isEmpty();
            assertThat(browser.driver().findElements(By.cssSelector("h1 + p + .plots .refused title")).stream()
                            .mapToLong(bar -> Long.parseLong(
                                    bar.getDomProperty("textContent").replaceAll(".*: |,", "")))
                            .sum())
                    .isEqualTo(run.number("/refused"));
            for (int width : List.of(1366, 360)) {
                browser.emulate(width, 900, width == 360 ? "dark" : "light");
                browser.screenshot("report-" + width);
                assertThat(browser.clipped()).isEmpty();
                assertThat(browser.driver().findElements(By.cssSelector("td:first-child, th, .axis span")))
                        .allSatisfy(text -> assertThat(Double.parseDouble(
                                        text.getCssValue("font-size").replace("px", "")))
                                .isGreaterThan(13));
                assertThat(browser.text(".axis").split("\\s+", -1))
                        .contains("2026-03-02", "00:00:00")
                        .hasSizeGreaterThan(3);
            }
            assertThat(browser.console()).isEmpty();
        }
    }

    @Test
    void aLogIsNeverWrittenOver() {
        Path other = Programs.scratchFile("yesterday.log", "kept");

        assertThat(Run.replay("headgate.limit: 1/1s", log(), "--html", other.toString())
                        .status())
                .isEqualTo(2);
        assertThat(other).hasContent("kept");
        assertThat(Run.replay(
                                "headgate.limit: 1/1s",
                                log(),
                                "--html",
                                directory.resolve("no/report.html").toString())
                        .err())
                .contains("directory");
    }
}
