package io.github.headgate.http;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.testing.ModelFormat;
import io.github.headgate.testing.Programs;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import reactor.core.publisher.Mono;

/** Runs the recipes as the manual prints them, with local stand-ins for the hosts and paths that they name. */
@ExtendWith(BlockingCallCheck.class)
class RecipesTest {

    private static final byte[] SECRET = "the signing key of the recipes' issuer".getBytes(UTF_8);
    private static final String ROUTE = "spring.cloud.gateway.server.webflux.routes: [{id: any, uri: '"
            + Upstreams.mock() + "', predicates: ['Path=/**']}]\n";
    private static Gateway gateway;

    @BeforeAll
    static void start() {
        gateway = Gateway.start(ROUTE + "management.endpoint.headgate.access: unrestricted\n", "", Time.class);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @BeforeEach
    void resetUpstream() {
        Upstreams.reset();
    }

    private static List<String> blocks(String recipe, String language) throws IOException {
        String section = Stream.of(
                        Files.readString(Path.of("../docs/recipes.md")).split("(?m)^## "))
                .filter(text -> text.startsWith(recipe + "\n"))
                .findFirst()
                .orElseThrow();
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(section)
                .results()
                .map(block -> block.group(1).replaceAll("https://\\w+\\.example\\.com", Upstreams.mock()))
                .toList();
    }

    private static String yaml(String recipe) throws IOException {
        return blocks(recipe, "yaml").get(0);
    }

    private static String[] token(String subject, String plan) throws JOSEException {
        SignedJWT token = new SignedJWT(
                new JWSHeader(JWSAlgorithm.HS256),
                new JWTClaimsSet.Builder().subject(subject).claim("plan", plan).build());
        token.sign(new MACSigner(SECRET));
        return new String[] {"Authorization", "Bearer " + token.serialize()};
    }

    @Test
    void plansByJwt() throws IOException, JOSEException {
        try (Gateway secured =
                Gateway.startWith(Gateway.Part.SECURITY, ROUTE, yaml("Plans by JWT"), Time.class, Issuer.class)) {
            assertThat(secured.admitted(61, "/x", token("ann", "free"))).isEqualTo(60);
            assertThat(secured.admitted(61, "/x", token("bob", "gold"))).isEqualTo(61);
            Reply gold = secured.get("/x", token("bob", "gold"));
            assertThat(gold.header("X-RateLimit-Limit")).isEqualTo("600");
            assertThat(gold.header("X-RateLimit-Remaining")).isEqualTo("538");
            assertThat(secured.statuses(60, "/x", "Authorization", "Bearer forged"))
                    .containsOnly(401);
            assertThat(secured.get("/x").status()).isEqualTo(429);
        }
    }

    @Test
    void behindALoadBalancer() throws IOException {
        // The test's client is the last of the balancers.
        gateway.run(yaml("Behind a load balancer").replace("[10.0.0.0/8]", "[10.0.0.0/8, 127.0.0.1]"));

        assertThat(gateway.admitted(101, "/x", "X-Forwarded-For", "192.0.2.1, 10.1.1.1"))
                .isEqualTo(100);
        assertThat(gateway.get("/x", "X-Forwarded-For", "192.0.2.9, 192.0.2.1, 10.2.2.2")
                        .status())
                .isEqualTo(429);
        assertThat(gateway.get("/x", "X-Forwarded-For", "192.0.2.2, 10.1.1.1").status())
                .isEqualTo(200);
    }

    private static List<Integer> logins(int tries) {
        return Stream.generate(() -> gateway.post("/login", "{}").status())
                .limit(tries)
                .toList();
    }

    @Test
    void aLoginEndpoint() throws IOException {
        gateway.run(yaml("A login endpoint"));
        assertThat(logins(30)).containsOnly(200);
        assertThat(logins(1)).containsExactly(429);

        Time.pass(Duration.ofMinutes(1));
        Upstreams.answer(aResponse().withStatus(401));
        assertThat(logins(6)).containsExactly(401, 401, 401, 401, 401, 429);
        assertThat(gateway.post("/other", "{}").status()).isEqualTo(401);

        Time.pass(Duration.ofMinutes(3));
        assertThat(logins(2)).containsExactly(401, 429);
    }

    @Test
    void aThirdPartyQuota() throws IOException {
        gateway.run(yaml("A third-party API's quota"));
        assertThat(gateway.admitted(11, "/x")).isEqualTo(10);
        Time.pass(Duration.ofMillis(500));
        assertThat(gateway.admitted(6, "/x")).isEqualTo(5);

        Time.pass(Duration.ofMinutes(1));
        Upstreams.answerOnce(aResponse().withStatus(429).withHeader("Retry-After", "30"));
        assertThat(gateway.statuses(3, "/x")).containsExactly(429, 200, 429);
        Time.pass(Duration.ofSeconds(10));
        assertThat(gateway.statuses(2, "/x")).containsExactly(200, 429);
        assertThat(gateway.endpoint("/provider-quota").number("factor")).isEqualTo(0.01);
    }

    @Test
    void aModelApi() throws IOException {
        gateway.run(yaml("A model API")
                .replaceAll("\\$\\{(\\w+)}", "$1")
                .replace(
                        "/var/lib/gateway/usage.db",
                        Programs.scratchFile("usage.db", "").toString()));
        Upstreams.answer(aResponse().withBody(ModelFormat.OPENAI_CHAT.whole(90_000, 10_000, 5000)));
        String[] ann = {"Authorization", "Bearer ANN_KEY"};

        assertThat(gateway.post("/v1/chat/completions", "{\"model\": \"large\"}")
                        .status())
                .isEqualTo(401);
        assertThat(Stream.of("large", "large", "large", "small", "huge")
                        .map(model -> gateway.post("/v1/chat/completions", "{\"model\": \"" + model + "\"}", ann)
                                .status()))
                .containsExactly(200, 200, 429, 200, 400);
        assertThat(gateway.get("/quota", ann).body()).contains("\"limit\":500.00,\"used\":0.5215");
        assertThat(gateway.get("/quota", "Authorization", "Bearer BOB_KEY").body())
                .contains("\"limit\":50.00,\"used\":0.00");
        assertThat(gateway.endpoint("/reports/usage?quota=spend&by=model,consumer&format=csv")
                        .body())
                .contains(",0.505,500.00,large,ann,");
    }

    @Test
    void toolsOfAnMcpServer() throws IOException {
        try (ToolServer server = new ToolServer("deploy", "search");
                Gateway front = Gateway.start(
                        ROUTE.replace(Upstreams.mock(), server.uri()),
                        yaml("Tools of an MCP server").replace("${AGENT_KEY}", "agent-key"));
                McpSyncClient client = McpClient.sync(
                                HttpClientStreamableHttpTransport.builder("http://127.0.0.1:" + front.port)
                                        .httpRequestCustomizer((request, method, uri, body, context) ->
                                                request.header("X-API-Key", "agent-key"))
                                        .build())
                        .build()) {
            client.initialize();
            Function<String, Object> call = tool -> client.callTool(new McpSchema.CallToolRequest(tool, Map.of()))
                    .content();
            assertThat(client.listTools().tools()).hasSize(2);
            assertThat(Stream.of("deploy", "deploy").map(call))
                    .allSatisfy(answer -> assertThat(answer).asString().contains("ran deploy"));

            assertThatThrownBy(() -> call.apply("deploy"))
                    .hasStackTraceContaining("over the rate limit of policy 'risky-tools'");
            assertThat(call.apply("search")).asString().contains("ran search");
        }
    }

    @Test
    void aPacedProvider() throws IOException {
        gateway.run(yaml("A paced provider"));

        assertThat(gateway.statuses(3, "/x")).containsOnly(200);
        Upstreams.answerOnce(aResponse().withStatus(429).withHeader("retry-after-ms", "60000"));
        assertThat(gateway.statuses(3, "/x")).containsExactly(429, 200, 429);
    }

    @Test
    void rollingOutWithDryRun() throws IOException {
        String recipe = yaml("Rolling out with dry-run");
        gateway.run(recipe);

        assertThat(gateway.statuses(25, "/x")).containsOnly(200);
        assertThat(gateway.endpoint("/stricter").number("wouldReject")).isEqualTo(5);
        assertThat(gateway.endpoint("/reports/dry-run").body()).contains("stricter", "127.0.0.1");

        gateway.reload(recipe.replace("dry-run: true", ""));
        assertThat(gateway.get("/x").json("policy")).isEqualTo("stricter");
    }

    @Test
    void aCustomRefusalBody() throws IOException {
        String source = Files.readString(Path.of("src/test/java/io/github/headgate/http/RecipesTest.java"));
        assertThat(source)
                .containsIgnoringWhitespaces(
                        blocks("A custom refusal body", "java").get(0));
        String limit =
                "headgate: {global-policies: [p], policies.p: {rate-limits: [{selectors: [], windows: [{requests: 1, per: 1m}]}]}}";

        try (Gateway custom = Gateway.start(ROUTE + limit, yaml("A custom refusal body"), Time.class, OwnBody.class)) {
            custom.get("/x");
            Reply refusal = custom.get("/x");

            assertThat(refusal.status()).isEqualTo(403);
            assertThat(refusal.body()).isEqualTo("{\"retryIn\":60}");
            assertThat(refusal.header("Content-Type")).isEqualTo("application/json");
            assertThat(refusal.header("RateLimit")).contains("r=0;t=60");
            assertThat(refusal.header("X-RateLimit-Limit")).isEmpty();
        }
    }

    @Test
    void liveReload() throws IOException {
        List<String> files = blocks("Live reload", "yaml");
        Path limits = Programs.scratchFile("limits.yml", files.get(1));
        gateway.run(files.get(0).replace("/etc/gateway/limits.yml", limits.toString()));
        assertThat(gateway.admitted(11, "/x")).isEqualTo(10);

        Files.writeString(limits, files.get(1).replace("10/1m", "15/1m"));
        letTheFileSettle();
        assertThat(gateway.admitted(6, "/x")).isEqualTo(5);

        Files.writeString(limits, files.get(1).replace("10/1m", "many/1m"));
        letTheFileSettle();
        assertThat(gateway.endpoint("").json("reloadError").toString()).contains("many");
        assertThat(gateway.get("/x").header("X-RateLimit-Limit")).isEqualTo("15");
    }

    private static void letTheFileSettle() {
        Runnable watcher = gateway.context.getBean("headgateFileWatcher", Runnable.class);
        watcher.run();
        Time.pass(Duration.ofSeconds(2));
        watcher.run();
    }

    @Configuration(proxyBeanMethods = false)
    static class Issuer {
        @Bean
        ReactiveJwtDecoder tokens() {
            return NimbusReactiveJwtDecoder.withSecretKey(new SecretKeySpec(SECRET, "HmacSHA256"))
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnBody {
        @Bean
        RefusalWriter refusalWriter() {
            return (exchange, refusal) -> {
                String json = "{\"retryIn\":" + refusal.retryAfter().toSeconds() + "}";
                ServerHttpResponse response = exchange.getResponse();
                response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
                return response.writeWith(Mono.just(response.bufferFactory().wrap(json.getBytes(UTF_8))));
            };
        }
    }

    @Test
    void aTeamPlanWithATopUp() throws IOException {
        String plan = yaml("A team plan with a top-up").replace("limit: 100000,", "limit: 12,");
        gateway.run(plan + "\nANN_KEY: one\nCI_KEY: two\nheadgate.usage.file: " + Programs.scratchFile("usage.db", ""));
        String[] ann = {"X-API-Key", "one"};

        assertThat(gateway.get("/exports/1", "Authorization", "Bearer two").header("X-Quota-Remaining"))
                .isEqualTo("2");
        assertThat(gateway.statuses(3, "/x", ann)).containsExactly(200, 200, 429);
        gateway.post(
                "/actuator/headgate/overrides/credit",
                "{\"consumer\": \"team-blue\", \"quota\": \"calls\", \"amount\": 50000, \"reason\": \"order 1042\"}");
        assertThat(gateway.get("/x", ann).header("X-Quota-Remaining")).isEqualTo("49999");
        assertThat(gateway.endpoint("/reports/usage?by=consumer&key=team-blue").each("usage", "used"))
                .containsExactly(3, 10, 0);
    }

    @Test
    void freeAndPaidPlans() throws IOException {
        String plans = yaml("Free and paid plans")
                .replace(
                        "/var/lib/gateway/usage.db",
                        Programs.scratchFile("usage.db", "").toString());
        String keys = "\nHOBBYIST_KEY: one\nACME_KEY: two\n";
        gateway.run(plans.replace("limit: 1000,", "limit: 3,") + keys);

        assertThat(gateway.get("/x").status()).isEqualTo(401);
        assertThat(gateway.statuses(4, "/x", "X-API-Key", "one")).containsExactly(200, 200, 200, 429);
        assertThat(gateway.get("/x", "X-API-Key", "two").header("X-RateLimit-Limit"))
                .isEqualTo("200");
        Reply standing = gateway.get("/quota", "X-API-Key", "two");
        assertThat(standing.number("quotas/0/remaining")).isEqualTo(4_999_999);
        assertThat(standing.json("quotas/0/resetsAt")).isEqualTo("2030-01-30T23:00:00Z");
    }
}
