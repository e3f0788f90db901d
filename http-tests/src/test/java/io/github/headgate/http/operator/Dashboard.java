package io.github.headgate.http.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.testing.Browser;
import java.time.Duration;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.interactions.Actions;

/** The page in Chromium, worked by the keyboard alone. */
record Dashboard(Browser browser) implements AutoCloseable {

    private static final ConditionFactory SOON =
            await().atMost(Duration.ofSeconds(30)).ignoreException(WebDriverException.class);

    void open(Gateway gateway) {
        browser.driver().get("about:blank");
        browser.driver().get("http://127.0.0.1:" + gateway.port + "/actuator/headgate");
    }

    String awaitText(String selector, String... parts) {
        SOON.untilAsserted(() -> assertThat(browser.text(selector)).contains(parts));
        return browser.text(selector);
    }

    /** Enter on the button with this text. */
    void press(String within, String label) {
        SOON.ignoreExceptionsInstanceOf(WebDriverException.class).until(() -> {
            browser.driver()
                    .findElement(By.xpath("//*[@id='" + within + "']//button[.='" + label + "']"))
                    .sendKeys(Keys.ENTER);
            return true;
        });
    }

    /** Into whatever has the focus. */
    void type(CharSequence... keys) {
        new Actions(browser.driver()).sendKeys(keys).perform();
    }

    /** Reads whom the open action will affect, goes on, and reads the result. */
    void confirm(String affects, String result) {
        awaitText("#affects", affects);
        press("action", "Confirm");
        awaitText("#result", result);
    }

    Object run(String script) {
        return browser.driver().executeScript(script);
    }

    @Override
    public void close() {
        browser.close();
    }
}
