package io.github.headgate.internal.endpoint;

import io.github.headgate.core.internal.policy.Sha256;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.core.io.ClassPathResource;

/** Builds the page as one document, so that it needs no path, port or permission but the endpoint's own. */
final class DashboardPage {

    private static final String CHARTS = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

    /** An import of the page's own modules, which names the file. */
    private static final Pattern IMPORT = Pattern.compile("(?m)^import [^;]*\"\\./([\\w-]+\\.js)\";");

    private DashboardPage() {}

    static String page() {
        String style = read(CHARTS + "uPlot.min.css") + read("dashboard/page.css");
        String script = read(CHARTS + "uPlot.iife.min.js") + ";\n(() => {\n'use strict';\n"
                + bundle("main.js", new HashSet<>()) + "})();";
        String policy = "default-src 'none'; connect-src 'self'; img-src data:; style-src " + hash(style)
                + "; script-src " + hash(script);
        return read("dashboard/page.html")
                .replace("@POLICY@", policy)
                .replace("@STYLE@", style)
                .replace("@SCRIPT@", script);
    }

    /** A module after those that it imports, all in one scope. So no two may declare the same name. */
    private static String bundle(String module, Set<String> included) {
        if (!included.add(module)) {
            return "";
        }
        String source = read("dashboard/" + module);
        return IMPORT.matcher(source)
                        .results()
                        .map(found -> bundle(found.group(1), included))
                        .collect(Collectors.joining())
                + IMPORT.matcher(source).replaceAll("").replaceAll("(?m)^export ", "");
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
