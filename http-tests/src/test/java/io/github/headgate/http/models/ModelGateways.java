package io.github.headgate.http.models;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.testing.ModelFormat;
import io.github.headgate.testing.Ports;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Gateways in front of the {@link ModelServer}, on the real clock. They are started once, and each test brings a policy of a new name. */
@ExtendWith(BlockingCallCheck.class)
abstract class ModelGateways {

    static final ModelServer MODEL = ModelServer.INSTANCE;
    static final String CHAT = ModelFormat.OPENAI_CHAT.path;

    static final String STREAM = "\"stream\":true,\"stream_options\":{\"include_usage\":true},";

    private static final String ROUTES = """
        management.endpoints.web.exposure.include: headgate,metrics,configprops
        management.endpoint.configprops.show-values: always
        management.endpoint.headgate.access: unrestricted
        server.http2.enabled: true
        resilience4j.timelimiter.instances.patient.timeout-duration: 20s
        headgate: {redis.timeout: 5s, usage.path: /quota, client.api-key-header: Authorization, consumers: {acme.api-keys: [acme-key], old.api-keys: [Bearer old-key]}}
        spring.cloud.gateway.server.webflux.routes:
          - {id: retry, uri: '%1$s', predicates: ['Path=/retry/**'], filters: [{name: Retry, args: {retries: 1, methods: POST}}]}
          - {id: alias, uri: 'forward:/v1/chat/completions', predicates: ['Path=/alias']}
          - {id: dead, uri: 'http://127.0.0.1:%2$d', predicates: ['Path=/dead']}
          - {id: nobody, uri: 'lb://nobody', predicates: ['Path=/nobody']}
          - {id: socket, uri: '%3$s', predicates: ['Path=/live/socket']}
          - id: breaker
            uri: '%1$s'
            predicates: ['Path=/breaker']
            filters: [{name: CircuitBreaker, args: {name: patient, statusCodes: 500, fallbackUri: 'forward:/fallback'}}]
          - id: inspected
            uri: '%1$s'
            predicates: ['Path=/inspected', {name: ReadBody, args: {inClass: java.lang.String, predicate: '#{@anyBody}'}}]
          - {id: model, uri: '%1$s', predicates: ['Path=/**', 'Method=GET,POST']}
        """.formatted(MODEL.uri(), Ports.free(), Upstreams.live());

    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final Supplier<List<Gateway>> ALONE = SingletonSupplier.of(() -> List.of(Gateway.start(
            ROUTES + "headgate.usage.file: " + Programs.scratchFile("usage.db", ""),
            "",
            Login.class,
            Predicates.class)));
    static final Supplier<RedisServer> REDIS = SingletonSupplier.of(() -> new RedisServer());
    private static final Supplier<List<Gateway>> FLEET = SingletonSupplier.of(
            () -> Stream.generate(ModelGateways::startOnRedis).limit(3).toList());

    /** The name of the running policy, and of its quota. */
    String name;

    private final AtomicInteger next = new AtomicInteger();

    boolean onRedis() {
        return false;
    }

    static Gateway startOnRedis() {
        return Gateway.startWith(
                Gateway.Part.REDIS,
                ROUTES + "headgate.store: redis\nspring.data.redis.port: "
                        + REDIS.get().port(),
                "",
                Predicates.class);
    }

    List<Gateway> gateways() {
        return (onRedis() ? FLEET : ALONE).get();
    }

    /** Each instance in turn. */
    Gateway gateway() {
        return gateways().get(next.getAndIncrement() % gateways().size());
    }

    @BeforeEach
    @AfterEach
    void resetModel() {
        MODEL.releaseAll();
        MODEL.calls.clear();
    }

    /** {@code NAME} in the text stands for the policy's name. */
    void policy(String body, String... more) {
        name = "p" + NAMES.incrementAndGet();
        for (Gateway each : gateways()) {
            each.reloadHeadgate(("headgate: {global-policies: [NAME], policies.NAME: {" + body + "}, "
                            + String.join(", ", more) + "}")
                    .replace("NAME", name));
            assertThat(each.context.getBean(Generations.class).reloadError()).isNull();
        }
    }

    /** A request that the server counts as this many tokens. */
    static String prompt(int tokens, String more) {
        String start = "{\"model\":\"m\"," + more + "\"messages\":[{\"role\":\"user\",\"content\":\"";
        return start + " the".repeat(tokens).substring(start.length() + 4) + "\"}]}";
    }

    static String stream(int tokens, int mostOutput) {
        return prompt(tokens, STREAM + "\"max_tokens\":" + mostOutput + ",");
    }

    CompletableFuture<Reply> begin(String path, String json, String... headers) {
        return Gateway.begin(gateway()
                .request(path, headers)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json)));
    }

    /** A call whose client can leave. */
    Raw open(String path, String json, String... headers) throws IOException {
        return open(gateway(), path, json, headers);
    }

    static Raw open(Gateway gateway, String path, String json, String... headers) throws IOException {
        Raw client = new Raw(
                gateway.port,
                "127.0.0.1",
                "POST " + path,
                Stream.concat(
                                Stream.of(headers),
                                Stream.of("Content-Type: application/json", "Content-Length: " + json.length()))
                        .toArray(String[]::new));
        client.write(json);
        return client;
    }

    /** A figure of the running policy, over all instances. */
    long figure(String path) {
        return gateways().stream()
                .mapToLong(each -> (long) each.endpoint("/" + name).number(path))
                .sum();
    }

    /** For the route whose predicate reads the body. */
    static class Predicates {

        @Bean
        Predicate<String> anyBody() {
            return body -> true;
        }
    }

    @RestController
    static class Login {

        @PostMapping(value = "/login", consumes = "application/json")
        String json(@RequestBody Map<String, String> fields) {
            return fields.get("email");
        }

        @PostMapping(value = "/login", consumes = "application/x-www-form-urlencoded")
        Mono<String> form(ServerWebExchange exchange) {
            return exchange.getFormData().map(form -> form.getFirst("email"));
        }
    }

    /**
     * Each of 200 callers goes on until it is told that the budget is spent, and not merely reserved.
     *
     * @param models a letter for each
     */
    void streamUntilSpent(String models) {
        Random random = new Random(3);
        Stream.generate(() -> callUntilSpent(new Random(random.nextLong()), models))
                .limit(200)
                .toList()
                .forEach(CompletableFuture::join);
    }

    private CompletableFuture<Void> callUntilSpent(Random random, String models) {
        int output = 10 + random.nextInt(400);
        int input = (int) (60 * Math.pow(100, random.nextDouble()));
        String json = random.nextBoolean()
                ? stream(input, output * (1 + random.nextInt(8)))
                : prompt(input, "\"stream\":true,");
        return begin(
                        List.of(ModelFormat.values()).get(random.nextInt(5)).path,
                        json.replace("\"m\"", "\"" + models.charAt(random.nextInt(models.length())) + "\""),
                        "X-Mode",
                        "slow",
                        "X-Output",
                        Integer.toString(output))
                .thenCompose(reply -> {
                    assertThat(reply.status()).isIn(200, 429);
                    return reply.header("x-should-retry").equals("false")
                            ? CompletableFuture.allOf()
                            : CompletableFuture.runAsync(
                                            () -> {},
                                            CompletableFuture.delayedExecutor(
                                                    reply.status() == 200 ? 0 : 1, TimeUnit.SECONDS))
                                    .thenCompose(due -> callUntilSpent(random, models));
                });
    }
}
