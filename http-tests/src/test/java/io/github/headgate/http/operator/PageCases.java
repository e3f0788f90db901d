package io.github.headgate.http.operator;

import io.github.headgate.testing.Browser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Gives a class of tests one Chromium, which is too slow to start for each. */
abstract class PageCases {

    static Dashboard page;

    @BeforeAll
    static void openBrowser() {
        page = new Dashboard(Browser.open());
    }

    @AfterAll
    static void closeBrowser() {
        if (page != null) {
            page.close();
            page = null;
        }
    }
}
