package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.testing.Ports;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdentityTest extends SharedGateway {

    private static final String TRUSTED = "client.trusted-proxies: [127.0.0.1, 10.0.0.0/8]";
    private static final String FORWARDED_FOR = "X-Forwarded-For";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            192.0.2.4:5                  | 192.0.2.4:6              | 429
            192.0.2.4                    | ::FFFF:192.0.2.4         | 429
            [2001:DB8::1]:443            | 2001:db8:0:0:ffff::2     | 429
            2001:db8::1                  | 2001:db8:0:1::1          | 200
            203.0.113.1, 192.0.2.4       | 203.0.113.2, 192.0.2.4   | 429
            192.0.2.4, 10.1.1.1          | 192.0.2.4, 10.2.2.2      | 429
            192.0.2.4, bad, 10.1.1.1     | 192.0.2.5, bad, 10.1.1.1 | 429
            localhost                    | 127.0.0.1                | 429
            192.0.2.4                    | 192.0.2.5                | 200
            """)
    void i1i2FindsOneKeyForOneClientBehindTrustedProxies(String first, String second, int status) {
        policy(limit("ip", 1), TRUSTED);

        assertThat(GATEWAY.get("/a", FORWARDED_FOR, first).status()).isEqualTo(200);
        assertThat(GATEWAY.get("/a", FORWARDED_FOR, second).status()).isEqualTo(status);
    }

    @Test
    void i1ReadsTheStandardHeaderIfToldTo() {
        policy(limit("ip", 1), TRUSTED, "client.address-header: Forwarded");
        GATEWAY.get("/a", "Forwarded", "for=\"open, for=\"[2001:db8::7]:80\";proto=https, for=10.0.0.1");

        assertThat(GATEWAY.endpoint("/p").each("keys", "key")).containsExactly("2001:db8::/64");
    }

    @Test
    void i1DirectClientsKeepTheirOwnAddresses() throws IOException {
        policy(limit("ip", 1), TRUSTED);

        assertThat(Raw.get(GATEWAY.port, "127.0.0.2", "/a")).isEqualTo(200);
        assertThat(Raw.get(GATEWAY.port, "127.0.0.3", "/a")).isEqualTo(200);
        assertThat(Raw.get(GATEWAY.port, "127.0.0.3", "/a", FORWARDED_FOR + ": 192.0.2.9"))
                .isEqualTo(429);
    }

    @Test
    void i3AnUnknownKeyBuysNoFreshBudget() {
        policy(limit("credential", 1), "consumers.acme.api-keys: [k1, k2]");

        assertThat(Stream.of("k1", "k2", "guess-1", "guess-2")
                        .map(key -> GATEWAY.get("/a", "X-API-Key", key).status()))
                .containsExactly(200, 429, 200, 429);
        assertThat(GATEWAY.endpoint("/p").each("keys", "key")).containsExactlyInAnyOrder("acme", "127.0.0.1");
    }

    @ParameterizedTest
    @CsvSource({
        "header:X-Team, /a, /a, two", "resolver:byTeam, /a, /a, two", "query:t, /a?t=1, /a?t=2, one",
        "path-variable:tenant, /tenants/x/1, /tenants/y/1, one", "route, /a, /b, one", "service, /a, /live/x, one"
    })
    void r4EachValueOfASelectorHasItsOwnBudget(String selector, String path, String otherPath, String otherTeam) {
        policy(limit("'" + selector + "'", 1));

        assertThat(GATEWAY.statuses(2, path, "X-Team", "one")).containsExactly(200, 429);
        assertThat(GATEWAY.statuses(2, otherPath, "X-Team", otherTeam)).containsExactly(200, 429);
    }

    @Test
    void r4SelectsByMethod() {
        policy(limit("method", 1));

        assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 429);
        assertThat(GATEWAY.post("/a", "{}").status()).isEqualTo(200);
    }

    @Test
    void i4AMissingValueOrAFailingResolverFallsBackToTheAddress() throws IOException {
        policy(limit("'resolver:byTeam'", 1));

        assertThat(GATEWAY.get("/a").status()).isEqualTo(200);
        assertThat(GATEWAY.get("/a", "X-Team", "broken").status()).isEqualTo(429);
        assertThat(Raw.get(GATEWAY.port, "127.0.0.2", "/a")).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            when.methods: [post, get]                      | /a/x   | true
            when.methods: [POST]                           | /a/x   | false
            when.paths: [/a/x]                             | /a/x/  | true
            when.paths: [/a/x]                             | /a/%78 | true
            when.paths: [/a/x]                             | /a/x;v | true
            when.paths: [/a/x]                             | /a/y   | false
            when.cidrs: [127.0.0.0/8]                      | /a     | true
            when.cidrs: ["::/0", 10.0.0.0/8]               | /a     | false
            when.headers: {x-plan: [gold, silver]}         | /a     | true
            when: {methods: [GET], headers: {X-Plan: tin}} | /a     | false
            when.consumers: [acme]                         | /a     | true
            when.authenticated: false                      | /a     | false
            unless.consumers: [acme]                       | /a     | false
            unless: {consumers: [acme], methods: [POST]}   | /a     | true
            """)
    void i5AppliesAPolicyOnlyUnderItsConditions(String conditions, String path, boolean applies) {
        policy(limit("ip", 1) + ", " + conditions, "consumers.acme.api-keys: [k1]");

        assertThat(GATEWAY.statuses(2, path, "X-Plan", "gold", "X-API-Key", "k1"))
                .containsExactly(200, applies ? 429 : 200);
    }

    @Test
    void i6ShowsAValueOnlyIfItIsRevealed() {
        policy(limit("'header:X-Team', 'header:X-API-Key', route", 1), "reveal: ['header:x-team']");
        GATEWAY.get("/a", "X-Team", "red", "X-API-Key", "hush-hush");
        Reply shown = GATEWAY.endpoint("/p");

        assertThat(shown.json("keys/0/key").toString()).matches("red\\|#[0-9a-f]{8}\\|a");
        assertThat(shown.body()).doesNotContain("hush");
    }

    @Test
    void i1FindsTheClientBehindARealNginx() throws IOException {
        int port = Ports.free();
        Path configuration = Programs.scratchFile("nginx.conf", """
                daemon off; master_process off; pid nginx.pid; events {}
                http {
                  access_log off;
                  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
                  server {
                    listen 127.0.0.1:%d;
                    location / { proxy_pass http://127.0.0.1:%d; proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; }
                  }
                }
                """.formatted(port, GATEWAY.port));
        policy(limit("ip", 1), TRUSTED);
        Process nginx = Programs.start(
                List.of(
                        Programs.need("nginx").toString(),
                        "-e",
                        "stderr",
                        "-p",
                        configuration.getParent().toString(),
                        "-c",
                        configuration.toString()),
                configuration.resolveSibling("nginx.log"));
        try {
            Programs.until("nginx listens", () -> Ports.isOpen(port));

            assertThat(Raw.get(port, "127.0.0.2", "/a")).isEqualTo(200);
            assertThat(Raw.get(port, "127.0.0.2", "/a", FORWARDED_FOR + ": 192.0.2.1"))
                    .isEqualTo(429);
            assertThat(Raw.get(port, "127.0.0.3", "/a")).isEqualTo(200);
        } finally {
            nginx.destroy();
        }
    }
}
