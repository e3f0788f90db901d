package io.github.headgate.actuate;

import io.github.headgate.core.policy.Sha256;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import org.springframework.core.io.ClassPathResource;

/** Builds the page as one document, so that it needs no path, port or permission but the endpoint's own. */
final class DashboardPage {

    private static final String CHARTS = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

    private DashboardPage() {}

    static String page() {
        String style = read(CHARTS + "uPlot.min.css") + read("dashboard.css");
        String script = read(CHARTS + "uPlot.iife.min.js") + ";\n" + read("dashboard.js");
        String policy = "default-src 'none'; connect-src 'self'; img-src data:; style-src " + hash(style)
                + "; script-src " + hash(script);
        return read("dashboard.html")
                .replace("@POLICY@", policy)
                .replace("@STYLE@", style)
                .replace("@SCRIPT@", script);
    }

    /** A browser hashes the text after it has made every line end a line feed. */
    private static String hash(String text) {
        return "'sha256-"
                + Base64.getEncoder().encodeToString(HexFormat.of().parseHex(Sha256.hex(text.replace("\r\n", "\n"))))
                + "'";
    }

    private static String read(String name) {
        try {
            return new ClassPathResource(name, DashboardPage.class).getContentAsString(StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
