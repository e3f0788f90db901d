package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.ReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import org.springframework.security.web.server.SecurityWebFilterChain;
import reactor.core.publisher.Mono;

@ExtendWith(BlockingCallCheck.class)
class SecurityTest {

    private static final byte[] SECRET = "a key of at least thirty-two bytes".getBytes(StandardCharsets.UTF_8);
    private static final AtomicInteger PASSWORD_CHECKS = new AtomicInteger();
    private static Gateway gateway;

    @BeforeAll
    static void start() {
        gateway = Gateway.startWith(Gateway.Part.SECURITY, Upstreams.oneRoute(), "", Time.class, Rules.class);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @BeforeEach
    void forgetSuspects() {
        Time.pass(Duration.ofHours(1));
    }

    private static void global(String selectors, int perMinute, String... more) {
        gateway.run("headgate:\n  global-policies: [p]\n  policies.p: {" + SharedGateway.limit(selectors, perMinute)
                + "}\n  " + String.join("\n  ", more));
    }

    private static String[] password(String password) {
        return new String[] {
            "Authorization",
            "Basic " + Base64.getEncoder().encodeToString(("pat:" + password).getBytes(StandardCharsets.UTF_8))
        };
    }

    private static String[] token(String subject, String claim, Object value) throws JOSEException {
        SignedJWT token = new SignedJWT(
                new JWSHeader(JWSAlgorithm.HS256),
                new JWTClaimsSet.Builder().subject(subject).claim(claim, value).build());
        token.sign(new MACSigner(SECRET));
        return new String[] {"Authorization", "Bearer " + token.serialize()};
    }

    @Test
    void theSixthWrongPasswordIsRefusedUnchecked() {
        global("ip", 5);
        int before = PASSWORD_CHECKS.get();

        assertThat(gateway.statuses(6, "/x", password("wrong"))).containsExactly(401, 401, 401, 401, 401, 429);
        assertThat(gateway.get("/x", password("right")).status()).isEqualTo(429);
        assertThat(PASSWORD_CHECKS).hasValue(before + 5);
        assertThat(gateway.figure("allowed")).isEqualTo(5);
    }

    @Test
    void aForbiddenRequestIsChargedOnce() {
        global("ip", 2);

        assertThat(gateway.statuses(3, "/admin", password("right"))).containsExactly(403, 403, 429);
    }

    @Test
    void aForgedTokenCountsAgainstItsAddress() throws JOSEException {
        global("credential", 2);
        String forged = token("sam", "plan", "gold")[1].replaceFirst("[^.]+$", "A".repeat(43));

        assertThat(gateway.statuses(3, "/x", "Authorization", forged)).containsExactly(401, 401, 429);
    }

    @Test
    void onlyAnAddressThatSecurityRefusedIsCheckedEarly() throws JOSEException {
        global("credential", 1);

        assertThat(gateway.statuses(2, "/open")).containsExactly(200, 429);
        assertThat(gateway.get("/x", token("sam", "plan", "free")).status()).isEqualTo(200);
    }

    @Test
    void r13GoldGetsTwentyAndOthersTwo() throws JOSEException {
        global(
                "credential",
                2,
                "routes.any.policies: [gold]",
                "policies.gold: {replaces: [p], when.claims.plan: [gold], " + SharedGateway.limit("credential", 20)
                        + "}");

        assertThat(gateway.admitted(22, "/x", token("ann", "plan", "gold"))).isEqualTo(20);
        assertThat(gateway.admitted(4, "/x", token("bob", "plan", "free"))).isEqualTo(2);
        assertThat(gateway.admitted(4, "/x", password("right"))).isEqualTo(2);
    }

    @Test
    void selectsByANestedClaimAndMatchesAuthorities() throws JOSEException {
        global("'claim:org.id'", 1, "policies.p.unless.authorities: [SCOPE_pro]");

        assertThat(gateway.get("/x", token("ann", "org", Map.of("id", 7))).status())
                .isEqualTo(200);
        assertThat(gateway.get("/x", token("bob", "org", Map.of("id", 7))).status())
                .isEqualTo(429);
        assertThat(gateway.get("/x", token("cy", "org", Map.of("id", 8))).status())
                .isEqualTo(200);
        assertThat(gateway.admitted(3, "/x", token("dee", "scope", "read pro"))).isEqualTo(3);
    }

    @Test
    void i3APrincipalIsAConsumer() throws JOSEException {
        global(
                "ip",
                100,
                "consumers: {pat@example.com: {policies: [few]}}",
                "policies.few: {" + SharedGateway.limit("credential", 1) + "}");

        assertThat(gateway.statuses(2, "/x", token("pat@example.com", "plan", "free")))
                .containsExactly(200, 429);
    }

    @Test
    void thePageObeysSecurityAndWritesAreOffByDefault() {
        global("ip", 100);

        assertThat(gateway.get("/actuator/headgate", "Accept", "text/html").status())
                .isEqualTo(401);
        assertThat(gateway.post("/actuator/headgate/p/dry-run", "{}", password("right"))
                        .status())
                .isIn(404, 405);
        assertThat(gateway.endpoint("/p").json("dryRun")).isEqualTo(false);
    }

    @Configuration(proxyBeanMethods = false)
    static class Rules {

        @Bean
        SecurityWebFilterChain security(ServerHttpSecurity http) {
            return http.csrf(ServerHttpSecurity.CsrfSpec::disable)
                    .authorizeExchange(rules -> rules.pathMatchers("/open", "/actuator/headgate/p")
                            .permitAll()
                            .pathMatchers("/admin")
                            .hasRole("ADMIN")
                            .anyExchange()
                            .authenticated())
                    .httpBasic(Customizer.withDefaults())
                    .oauth2ResourceServer(server -> server.jwt(Customizer.withDefaults()))
                    .build();
        }

        @Bean
        ReactiveJwtDecoder tokens() {
            return NimbusReactiveJwtDecoder.withSecretKey(new SecretKeySpec(SECRET, "HmacSHA256"))
                    .build();
        }

        @Bean
        ReactiveUserDetailsService users() {
            return name -> Mono.fromSupplier(() -> {
                PASSWORD_CHECKS.incrementAndGet();
                return User.withUsername(name)
                        .password("{noop}right")
                        .roles("USER")
                        .build();
            });
        }
    }
}
