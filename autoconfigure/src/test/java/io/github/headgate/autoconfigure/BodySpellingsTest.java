package io.github.headgate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.testing.Express;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * However a request spells its account, the one that a real server reads is the one that was counted, or the request
 * gets 400 and never reaches it. Each server answers with its count of calls, and all the accounts that it can find.
 */
@Tag("slow")
class BodySpellingsTest {

    private static final int SPELLINGS = Integer.getInteger("spellings", 500);
    private static final int BUDGET = 1000;
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The path names the field. A probe is answered by the gateway itself. */
    private static final String GATEWAY = """
            spring.cloud.gateway.server.webflux.routes:
              - {id: flat-probe, uri: "no://op", predicates: [Path=/probe/email], metadata: {headgate-policies: flat}}
              - {id: nested-probe, uri: "no://op", predicates: [Path=/probe/user.email], metadata: {headgate-policies: nested}}
              - {id: flat, uri: "UPSTREAM", predicates: [Path=/email], metadata: {headgate-policies: flat}}
              - {id: nested, uri: "UPSTREAM", predicates: [Path=/user.email], metadata: {headgate-policies: nested}}
            headgate.policies:
              flat.rate-limits: [{selectors: ["body:email"], WINDOWS}]
              nested.rate-limits: [{selectors: ["body:user.email"], WINDOWS}]
            """.replace("WINDOWS", "windows: [{requests: " + BUDGET + ", per: 30d}]");

    private static final String EXPRESS = """
            let calls = 0;
            app.set("query parser", "extended");
            app.use(express.json(), express.urlencoded({extended: true}), multer().any());
            app.use((error, request, response, next) => next());
            app.use((request, response) => {
              const field = request.path.slice(1);
              const accounts = [request.query, request.body].flat()
                .flatMap((all) => [all?.[field], field.split(".").reduce((value, step) => value?.[step], all)])
                .flat().filter((value) => typeof value === "string");
              response.json({calls: ++calls, accounts});
            });
            """;

    private static final class Accounts extends HttpServlet {

        private static final long serialVersionUID = 1;
        private final AtomicInteger calls = new AtomicInteger();

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
            String field = request.getServletPath().substring(1);
            List<String> accounts = new ArrayList<>();
            try {
                Collections.addAll(
                        accounts, Objects.requireNonNullElse(request.getParameterValues(field), new String[0]));
                JsonNode json = JsonMapper.shared().readTree(request.getInputStream());
                for (JsonNode call : json.isArray() ? json : List.of(json)) {
                    accounts.add(call.at("/" + field.replace('.', '/')).asString(""));
                }
            } catch (RuntimeException unreadable) {
                // What it has found so far is all.
            }
            response.getOutputStream()
                    .write(JsonMapper.shared()
                            .writeValueAsBytes(Map.of("calls", calls.incrementAndGet(), "accounts", accounts)));
        }
    }

    @Test
    void onTomcat() throws Exception {
        Tomcat tomcat = TestGateways.tomcat(new Accounts());
        Context root = (Context) tomcat.getHost().findChild("");
        root.setAllowCasualMultipartParsing(true);
        root.setRequestCharacterEncoding("UTF-8");
        try {
            check("http://127.0.0.1:" + tomcat.getConnector().getLocalPort());
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }

    @Test
    void onExpress() {
        try (Express express = Express.start(EXPRESS)) {
            check(express.uri());
        }
    }

    private static void check(String upstream) {
        List<String> faults = new ArrayList<>();
        int passed = 0;
        int oddOnesRead = 0;
        try (ConfigurableApplicationContext gateway = TestGateways.start(GATEWAY.replace("UPSTREAM", upstream))) {
            String base = "http://127.0.0.1:" + TestGateways.portOf(gateway) + "/";
            for (int i = 0; i < SPELLINGS; i++) {
                String field = i % 2 == 0 ? "email" : "user.email";
                BodySpellings.Request request = new BodySpellings(i, field, "0" + i).request();
                HttpResponse<String> response = send(base + field, request);
                if (response.statusCode() == 400 && !request.ordinary()) {
                    continue;
                }
                assertThat(response.statusCode()).as("%s", request).isEqualTo(200);
                JsonNode answer = JsonMapper.shared().readTree(response.body());
                assertThat(answer.path("calls").asInt())
                        .as("calls that reached it")
                        .isEqualTo(++passed);
                for (String account : accountsIn(answer)) {
                    oddOnesRead += request.ordinary() ? 0 : 1;
                    if (!wasCounted(base, field, account)) {
                        faults.add(account + " was read but not counted in " + request);
                    }
                }
            }
        }
        assertThat(faults).isEmpty();
        assertThat(passed).as("requests that pass").isGreaterThan(SPELLINGS / 3);
        assertThat(oddOnesRead).as("accounts read in an odd spelling").isGreaterThan(SPELLINGS / 50);
    }

    /** Text that could not be decoded is nobody's account. */
    private static Set<String> accountsIn(JsonNode answer) {
        Set<String> accounts = new TreeSet<>();
        answer.path("accounts").forEach(account -> accounts.add(account.asString()));
        accounts.removeIf(account -> account.isEmpty() || account.contains("\ufffd"));
        return accounts;
    }

    /** Whether a plain request for the account is the second that its budget has seen. */
    private static boolean wasCounted(String base, String field, String account) {
        String query = field + "=" + URLEncoder.encode(account, StandardCharsets.UTF_8);
        return send(base + "probe/" + field, new BodySpellings.Request("GET", query, "", "", "", true))
                .headers()
                .allValues("X-RateLimit-Remaining")
                .contains(String.valueOf(BUDGET - 2));
    }

    private static HttpResponse<String> send(String uri, BodySpellings.Request request) {
        HttpRequest.Builder builder = HttpRequest.newBuilder(URI.create(uri + "?" + request.query()))
                .method(
                        request.method(),
                        HttpRequest.BodyPublishers.ofString(request.body(), StandardCharsets.ISO_8859_1));
        if (!request.type().isEmpty()) {
            builder.header("Content-Type", request.type());
        }
        if (!request.coding().isEmpty()) {
            builder.header("Content-Encoding", request.coding());
        }
        return CLIENT.sendAsync(builder.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
