package io.github.headgate.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A headless Chromium. */
public record Browser(ChromeDriver driver) implements AutoCloseable {
    public static Browser open() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Programs.need("chromium").toFile())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--hide-scrollbars");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // Chromium does not start as root without it.
        }
        ChromeDriverService service = new ChromeDriverService.Builder()
                .usingDriverExecutable(Programs.need("chromedriver").toFile())
                .build();
        return new Browser(new ChromeDriver(service, options));
    }

    /** Empty if there is no such element. */
    public String text(String selector) {
        return String.valueOf(
                driver.executeScript("return document.querySelector(arguments[0])?.innerText ?? ''", selector));
    }

    public String firstChart() {
        return String.valueOf(driver.executeScript("return document.querySelector('#charts canvas').toDataURL()"));
    }

    public void emulate(int width, int height, String colourScheme) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colourScheme))));
    }

    /** The start of each text that reaches beyond the screen, its section or its cell. */
    public List<String> clipped() {
        return ((List<?>) Objects.requireNonNull(driver.executeScript("""
                const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range(), found = [];
                while (texts.nextNode()) {
                  range.selectNode(texts.currentNode);
                  const text = range.getBoundingClientRect();
                  const box = (texts.currentNode.parentElement.closest('td, section, dialog') ?? document.body).getBoundingClientRect();
                  if (text.width && (text.right > Math.min(box.right, innerWidth) + 1 || text.left < box.left - 1)) {
                    found.push(texts.currentNode.data.slice(0, 40));
                  }
                }
                return document.documentElement.scrollWidth > innerWidth ? [...found, 'the page'] : found;
                """)))
                .stream().map(String::valueOf).toList();
    }

    public List<String> console() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    public void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
