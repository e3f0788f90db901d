package io.github.headgate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.testing.Nginx;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;

/** Sends generated spellings of a path through a gateway to real servers: whatever reaches the guarded resource was counted. */
@Tag("slow")
class PathSpellingsTest {

    private static final int SPELLINGS = 1500;
    private static final List<String> SEPARATORS =
            List.of("/", "/", "/", "/", "//", "/./", "%2F", "%2f", "/%2e/", "/;x/", "/.;x/", "%5C", "\\");
    private static final List<String> DETOURS = List.of(
            "x/../",
            "health/../",
            "health/%2e%2e/",
            "health/..;/",
            "health%2F..%2F",
            "health/.%2E/",
            "health//../",
            "health/x/../../",
            "health;a/../",
            "../",
            "health/x%2f..%2f../");
    private static final List<String> ENDINGS =
            List.of("", "", "", "/", ";jsessionid=1", "/.", "//", "/x/..", "?a=/../b", "#x", "%2F", "/;");

    /** Each policy sets the rate-limit headers only if it applied, and the routes differ in nothing but their policy. */
    private static final String GATEWAY =
            """
            spring.cloud.gateway.server.webflux.routes:
              - {id: when, uri: "UPSTREAM", predicates: ["Header=X-Route, when"], metadata: {headgate-policies: when}}
              - {id: unless, uri: "UPSTREAM", predicates: ["Header=X-Route, unless"], metadata: {headgate-policies: unless}}
              - {id: bare, uri: "UPSTREAM", predicates: ["Header=X-Route, bare"]}
            headgate.policies:
              when: {when.paths: [/auth/login], RULE}
              unless: {unless.paths: [/health/**], RULE}
            logging.level.org.springframework: "off"
            """.replace("RULE", "rate-limits: [{selectors: [ip], windows: [{requests: 1000000, per: 1h}]}]");

    @Test
    void onNginx() throws IOException {
        try (Nginx nginx =
                Nginx.start("location = /auth/login { return 200 GUARDED; } location / { return 200 other; }")) {
            check(nginx.uri());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onTomcat(boolean lenient) throws Exception {
        Tomcat tomcat = TestGateways.tomcat(new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
                response.getWriter().write(request.getServletPath().equals("/auth/login") ? "GUARDED" : "other");
            }
        });
        tomcat.getConnector().setAllowBackslash(lenient);
        tomcat.getConnector().setEncodedSolidusHandling(lenient ? "decode" : "reject");
        try {
            check("http://127.0.0.1:" + tomcat.getConnector().getLocalPort());
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }

    private static void check(String upstream) throws IOException {
        Random random = new Random(1);
        Set<String> reached = new HashSet<>();
        try (ConfigurableApplicationContext gateway = TestGateways.start(GATEWAY.replace("UPSTREAM", upstream))) {
            int port = TestGateways.portOf(gateway);
            for (int i = 0; i < SPELLINGS; i++) {
                String path = spell(random);
                String route = i % 2 == 0 ? "when" : "unless";
                String response = TestGateways.exchange(port, "127.0.0.1", path, "X-Route: " + route);
                if (response.contains("GUARDED")) {
                    reached.add(path);
                    assertThat(response).as("%s under %s", path, route).contains("X-RateLimit-Remaining");
                }
            }
            assertThat(TestGateways.exchange(port, "127.0.0.1", "/auth/login", "X-Route: bare"))
                    .contains("GUARDED")
                    .doesNotContain("X-RateLimit");
        }
        assertThat(reached).as("spellings that reach the resource").hasSizeGreaterThan(100);
    }

    private static String spell(Random random) {
        StringBuilder path = new StringBuilder("/");
        for (String segment : List.of("auth", "login")) {
            while (random.nextInt(segment.equals("auth") ? 2 : 4) == 0) {
                path.append(any(DETOURS, random));
            }
            for (int i = 0; i < segment.length(); i++) {
                char letter = segment.charAt(i);
                path.append(random.nextInt(12) == 0 ? "%" + Integer.toHexString(letter) : String.valueOf(letter));
            }
            path.append(
                    segment.equals("auth")
                            ? (random.nextInt(8) == 0 ? ";v=1" : "") + any(SEPARATORS, random)
                            : any(ENDINGS, random));
        }
        return path.toString();
    }

    private static String any(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
