package io.github.headgate.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.testing.Browser;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The page in a real browser, under the demo's traffic. It leaves screenshots in {@code target}. */
@Tag("slow")
class DashboardTest {
    private static final String MARKUP = "<script>document.title='taken'</script>";
    private static final ConditionFactory SOON = await().atMost(Duration.ofSeconds(30));

    private static Browser browser;
    private static Demo demo;

    @BeforeAll
    static void start() {
        browser = Browser.open();
        demo = Demo.start(
                "headgate.reveal=header:X-Tenant",
                "headgate.routes.hello.policies=tenants",
                "headgate.policies.tenants.rate-limits[0].selectors=header:X-Tenant,header:X-API-Key",
                "headgate.policies.tenants.rate-limits[0].windows[0].requests=1",
                "headgate.policies.tenants.rate-limits[0].windows[0].per=1h");
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.close();
            demo.close();
        }
    }

    @AfterEach
    void theConsoleIsSilent() {
        assertThat(browser.console()).isEmpty();
    }

    private static void show(String policy) {
        browser.driver().get(demo.url("/actuator/headgate#" + policy));
        SOON.until(() -> browser.text("#chosen").equals(policy));
    }

    @Test
    void chartsAndKeysFollowTheTraffic() throws IOException {
        browser.emulate(1280, 1100, "light");
        show("per-client");
        String chart = browser.firstChart();
        assertThat(browser.text("#keys")).doesNotContain("203.0.113.66");

        demo.control("/traffic/noisy");

        SOON.until(() -> browser.text("#keys tbody tr").contains("203.0.113.66")
                && !browser.firstChart().equals(chart));
        browser.screenshot("wide-light");
        demo.control("/traffic/calm");
    }

    @Test
    void aChangeShowsWithItsReasonOnADarkPhone() throws IOException {
        browser.emulate(390, 1900, "dark");
        show("orders-guard");

        demo.control("/upstream/failing");

        SOON.until(() -> browser.text("#changes").contains("is over 5"));
        assertThat(browser.clipped()).isEmpty();
        browser.screenshot("phone-dark");
        demo.control("/upstream/healthy");
    }

    @Test
    void aQuotaShowsWhoIsClosestToIt() throws IOException {
        SOON.until(() -> demo.get("/api/weather", "X-API-Key", "hobbyist-key")
                .headers()
                .firstValue("X-Quota-Remaining")
                .equals(Optional.of("0")));

        assertThat(awaitOnPage(demo, "free-plan", "#quotas", "hobbyist")).contains("calls", "100%");
    }

    @Test
    void theQueueShows() throws IOException {
        try (Demo narrow = Demo.start(
                "headgate.routes.orders.policies=narrow",
                "headgate.policies.narrow.concurrency.algorithm=fixed",
                "headgate.policies.narrow.concurrency.initial-limit=2",
                "headgate.policies.narrow.concurrency.max-wait=2s")) {
            awaitOnPage(narrow, "narrow", "#state", "waiting for up to 2 s");
        }
    }

    @Test
    void anEndpointAtFaultShowsWithItsPattern() throws IOException {
        try (Demo troubled = Demo.start("headgate.policies.orders-guard.adaptive.enabled=false")) {
            // The guard first needs to see the endpoint well.
            for (int i = 0; i < 20; i++) {
                troubled.get("/orders/" + i);
            }
            troubled.control("/upstream/slow");

            assertThat(awaitOnPage(troubled, "orders-guard", "#at-fault", "orders GET "))
                    .contains("orders GET /orders/*");
        }
    }

    /** Returns the element's text, and leaves the page, which would otherwise go on polling a closed demo. */
    private static String awaitOnPage(Demo shown, String policy, String element, String part) throws IOException {
        try {
            browser.emulate(1280, 1100, "light");
            browser.driver().get(shown.url("/actuator/headgate#" + policy));
            SOON.until(() -> browser.text(element).contains(part));
            browser.screenshot(policy);
            return browser.text(element);
        } finally {
            browser.driver().get("about:blank");
        }
    }

    @Test
    void theControlsOpenOnWhatIsPlaying() {
        demo.control("/upstream/slow");
        browser.driver().get("http://127.0.0.1:" + demo.stagePort());
        demo.control("/upstream/healthy");

        assertThat(browser.driver().findElements(By.cssSelector("input:checked")))
                .map(input -> input.getDomAttribute("value"))
                .containsExactly("calm", "slow");
    }

    @Test
    void theControlsFollowADemoThatWasRestartedUnderThem() {
        browser.driver().get("http://127.0.0.1:" + demo.stagePort());
        browser.driver().findElement(By.cssSelector("input[value=slow]")).click();
        SOON.until(() -> demo.stage().contains("value=\"slow\" checked"));

        demo.control("/upstream/healthy"); // As a restart does, with the page none the wiser.

        SOON.until(() -> browser.driver()
                .findElement(By.cssSelector("input[value=healthy]"))
                .isSelected());
    }

    @Test
    void markupInAKeyStaysTextAndACredentialStaysHidden() {
        IntStream.range(0, 20).forEach(i -> demo.get("/hello", "X-Tenant", MARKUP, "X-API-Key", "demo-key"));
        show("tenants");

        SOON.until(() -> browser.text("#keys").contains(MARKUP));
        assertThat(browser.driver().getTitle()).isEqualTo("Headgate");
        assertThat(browser.driver().getPageSource()).doesNotContain("demo-key");
    }

    @Test
    void theKeyboardChoosesAPolicyAndAsksForAnExplanation() {
        show("per-client");

        browser.driver().findElement(By.id("filter")).sendKeys("gold");
        SOON.until(() -> browser.text("#policies tbody").startsWith("gold-plan"));
        browser.driver().findElement(By.id("filter")).sendKeys(Keys.TAB);
        browser.driver().switchTo().activeElement().sendKeys(Keys.ENTER);
        browser.driver().findElement(By.name("consumer")).sendKeys("acme", Keys.TAB, "orders", Keys.ENTER);

        SOON.until(() -> browser.text("#chosen").equals("gold-plan"));
        SOON.untilAsserted(() ->
                assertThat(browser.text("#explanation")).contains("consumer level", "replaced by another policy"));
    }
}
