package io.github.headgate.http.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.actuate.HeadgateEndpoint;
import io.github.headgate.actuate.HeadgateMeters;
import io.github.headgate.client.Resolvers;
import io.github.headgate.config.PropertiesReader;
import io.github.headgate.config.Surroundings;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.gateway.AdmissionFilter;
import io.github.headgate.gateway.EdgeFilter;
import io.github.headgate.gateway.Exemptions;
import io.github.headgate.gateway.Gatekeeper;
import io.github.headgate.gateway.Generations;
import io.github.headgate.gateway.MigratedRateLimiter;
import io.github.headgate.gateway.Notices;
import io.github.headgate.gateway.OutcomeFilter;
import io.github.headgate.gateway.ProblemWriter;
import io.github.headgate.gateway.Refusals;
import io.github.headgate.gateway.ReleaseFilter;
import io.github.headgate.gateway.UnroutedMapping;
import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Logs;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.redis.RedisStore;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.testing.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.support.ConfigurationService;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/**
 * An application's own bean of each released type replaces Headgate's, and takes effect.
 *
 * <p>Each bean is built so that its effect differs from the default's. There are three gateways because a bean must be
 * picked up by Headgate's own beans: with all replaced at once, the test would only check its own wiring.
 */
@ExtendWith(BlockingCallCheck.class)
class ReplacedBeansTest {

    private static final String WRITTEN_BY = "X-Written-By";
    private static final String ONE_AN_HOUR = "rate-limits: [{selectors: [ip], windows: [{requests: 1, per: 1h}]}]";
    private static final String ROUTES = """
            spring.cloud.gateway.server.webflux.routes:
              - {id: live, uri: "LIVE", predicates: ["Path=/live/**"]}
            """.replace("LIVE", Upstreams.live());

    @Test
    void tickerNoticesStoreRefusalsExemptionsAndAdmissionFilter() {
        String policies = """
                headgate:
                  client.trusted-proxies: [127.0.0.1]
                  redis.timeout: 5s
                  global-policies: [p, shared, resolved]
                  policies:
                    p: {ONE_AN_HOUR}
                    shared:
                      when.paths: [/live/shared]
                      replaces: [p]
                      rate-limits: [{selectors: [ip], store: redis, windows: [{requests: 1, per: 1h}]}]
                    resolved:
                      when.paths: [/live/resolved]
                      replaces: [p]
                      rate-limits: [{selectors: ["resolver:broken"], windows: [{requests: 9, per: 1h}]}]
                """.replace("ONE_AN_HOUR", ONE_AN_HOUR);
        try (RedisServer redis = new RedisServer();
                Gateway gateway = Gateway.startWith(
                        Gateway.Part.REDIS,
                        ROUTES + "spring.data.redis.port: " + redis.port(),
                        policies,
                        OwnCollaborators.class,
                        DenyingFilter.class);
                Logs logs = new Logs()) {
            OwnCollaborators own = gateway.context.getBean(OwnCollaborators.class);
            assertOnlyOwnBeans(
                    gateway,
                    Ticker.class,
                    Notices.class,
                    RemoteStore.class,
                    Refusals.class,
                    Exemptions.class,
                    AdmissionFilter.class);

            assertThat(twice(gateway, "/live/a", "192.0.2.1")).containsExactly("200", "429 AdmissionFilter");
            own.tickerNanos.addAndGet(TimeUnit.HOURS.toNanos(1));
            assertThat(twice(gateway, "/live/a", "192.0.2.1"))
                    .as("Ticker")
                    .containsExactly("200", "429 AdmissionFilter");

            assertThat(twice(gateway, "/nowhere", "192.0.2.2")).containsExactly("404", "429 Refusals");

            assertThat(twice(gateway, "/denied/counted", "192.0.2.3")).containsExactly("401", "429 Refusals");
            assertThat(twice(gateway, "/denied/exempt", "192.0.2.4"))
                    .as("Exemptions")
                    .containsExactly("401", "401");

            assertThat(twice(gateway, "/live/shared", "192.0.2.5")).containsExactly("200", "429 AdmissionFilter");
            assertThat(redis.cli("-n", "1", "KEYS", "*")).as("RemoteStore").contains("headgate:v1:shared:");
            assertThat(redis.cli("-n", "0", "DBSIZE")).isEqualTo("0");

            // A failure is logged once a minute, and only the clock of the application's Notices moves here.
            gateway.get("/live/resolved");
            own.noticesNanos.addAndGet(TimeUnit.MINUTES.toNanos(2));
            gateway.get("/live/resolved");
            await().untilAsserted(() ->
                    assertThat(logs.with("KeyResolver 'broken' failed with")).hasSize(2));
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnCollaborators {

        final AtomicLong tickerNanos = new AtomicLong();
        final AtomicLong noticesNanos = new AtomicLong();

        @Bean
        Ticker ownTicker() {
            return tickerNanos::get;
        }

        @Bean
        Notices ownNotices() {
            return new Notices(noticesNanos::get);
        }

        /** On database 1, where Headgate's own store would use database 0. */
        @Bean
        RemoteStore ownRemoteStore(Environment environment) {
            RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(
                    "127.0.0.1", environment.getRequiredProperty("spring.data.redis.port", Integer.class));
            server.setDatabase(1);
            return new RedisStore(() -> new LettuceConnectionFactory(server));
        }

        @Bean
        Refusals ownRefusals() {
            return refusalsSigned("Refusals");
        }

        @Bean
        Exemptions ownExemptions(ApplicationContext context) {
            return new Exemptions(context, List.of("/denied/exempt"));
        }

        @Bean
        AdmissionFilter ownAdmissionFilter(Generations generations, Ticker ticker) {
            return new AdmissionFilter(gatekeeperSigned("AdmissionFilter", generations), ticker);
        }

        @Bean
        KeyResolver broken() {
            return exchange -> Mono.error(new IllegalStateException());
        }
    }

    @Test
    void generationsRefusalWriterUnroutedMappingAndTheOtherFilters() {
        try (Gateway gateway = Gateway.start(ROUTES, "", OwnGenerationsAndFilters.class, DenyingFilter.class)) {
            assertOnlyOwnBeans(
                    gateway,
                    Generations.class,
                    RefusalWriter.class,
                    UnroutedMapping.class,
                    EdgeFilter.class,
                    OutcomeFilter.class,
                    ReleaseFilter.class);

            // The application's properties have no policy, so any limit comes from its Generations.
            assertThat(twice(gateway, "/live/a", "192.0.2.1")).containsExactly("200", "429 RefusalWriter");
            assertThat(twice(gateway, "/nowhere", "192.0.2.2")).containsExactly("404", "429 UnroutedMapping");
            assertThat(twice(gateway, "/denied/a", "192.0.2.3")).containsExactly("401", "429 EdgeFilter");

            assertThat(gateway.statuses(3, "/live/timed")).containsOnly(200);
            assertThat(gateway.endpoint("/timed").number("factor"))
                    .as("OutcomeFilter")
                    .isLessThan(1);

            // A stream with no event yet has not committed, so only the ReleaseFilter can free its permit.
            Upstreams.release();
            CompletableFuture<Reply> stream = Gateway.begin(gateway.request("/live/silent-events"));
            Upstreams.awaitHeld(1);
            await("ReleaseFilter").until(() -> gateway.get("/live/guarded").status() == 200);
            Upstreams.release();
            assertThat(stream.join().status()).isEqualTo(200);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnGenerationsAndFilters {

        @Bean
        Generations ownGenerations() throws IOException {
            return generationsOf("""
                    headgate:
                      client.trusted-proxies: [127.0.0.1]
                      global-policies: [p, timed, guarded]
                      policies:
                        p: {ONE_AN_HOUR}
                        timed:
                          when.paths: [/live/timed]
                          replaces: [p]
                          rate-limits: [{selectors: [], windows: [{requests: 100, per: 1s}]}]
                          adaptive: {latency-threshold: 1m, ewma-window: 1ms}
                        guarded:
                          when.paths: [/live/silent-events, /live/guarded]
                          replaces: [p]
                          concurrency: {algorithm: fixed, max-limit: 1}
                    """);
        }

        @Bean
        RefusalWriter ownRefusalWriter() {
            return writerSigned("RefusalWriter");
        }

        @Bean
        UnroutedMapping ownUnroutedMapping(Generations generations, Exemptions exemptions, ApplicationContext context) {
            return new UnroutedMapping(
                    gatekeeperSigned("UnroutedMapping", generations),
                    exemptions,
                    context.getBeanProvider(HandlerMapping.class));
        }

        @Bean
        EdgeFilter ownEdgeFilter(Generations generations, Exemptions exemptions, Ticker ticker) {
            return new EdgeFilter(gatekeeperSigned("EdgeFilter", generations), exemptions, ticker);
        }

        /** Its clock jumps an hour at each reading, so that every upstream looks slow. */
        @Bean
        OutcomeFilter ownOutcomeFilter(Gatekeeper gatekeeper) {
            AtomicLong nanos = new AtomicLong();
            return new OutcomeFilter(
                    gatekeeper, () -> nanos.addAndGet(Duration.ofHours(1).toNanos()), Clock.systemUTC());
        }

        @Bean
        ReleaseFilter ownReleaseFilter() {
            return new ReleaseFilter();
        }
    }

    @Test
    void gatekeeperEndpointMetersAndMigratedRateLimiter() {
        String routes = ROUTES + """
                  - id: migrated
                    uri: LIVE
                    predicates: ["Path=/migrated"]
                    filters:
                      - name: RequestRateLimiter
                        args: {redis-rate-limiter.replenishRate: 1, redis-rate-limiter.burstCapacity: 7}
                """.replace("LIVE", Upstreams.live());
        try (Gateway gateway = Gateway.start(
                routes,
                "headgate.migrate-request-rate-limiter: true",
                OwnGatekeeperAndReports.class,
                DenyingFilter.class)) {
            assertOnlyOwnBeans(
                    gateway, Gatekeeper.class, HeadgateEndpoint.class, HeadgateMeters.class, MigratedRateLimiter.class);

            assertThat(twice(gateway, "/live/a", "192.0.2.1")).containsExactly("200", "429 Gatekeeper");
            assertThat(twice(gateway, "/nowhere", "192.0.2.2")).containsExactly("404", "429 Gatekeeper");
            assertThat(twice(gateway, "/denied/a", "192.0.2.3")).containsExactly("401", "429 Gatekeeper");

            assertThat(gateway.figure("limited")).as("HeadgateEndpoint").isEqualTo(3);
            assertThat(gateway.context
                            .getBean(MeterRegistry.class)
                            .get("headgate.requests")
                            .tags("policy", "p", "outcome", "limited")
                            .functionCounter()
                            .count())
                    .as("HeadgateMeters")
                    .isEqualTo(3);

            assertThat(gateway.get("/migrated").header("X-Own-Remaining"))
                    .as("MigratedRateLimiter")
                    .isEqualTo("6");
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnGatekeeperAndReports {

        /** Not a bean, so Headgate's own gatekeeper, endpoint and meters would know no policy. */
        private final Generations generations;

        OwnGatekeeperAndReports() throws IOException {
            generations = generationsOf(
                    "headgate: {client.trusted-proxies: [127.0.0.1], global-policies: [p], policies.p: {ONE_AN_HOUR}}");
        }

        @Bean
        Gatekeeper ownGatekeeper() {
            return gatekeeperSigned("Gatekeeper", generations);
        }

        @Bean
        HeadgateEndpoint ownHeadgateEndpoint(Notices notices, ObjectProvider<RouteLocator> routes) {
            return new HeadgateEndpoint(generations, notices, routes::getObject, () -> 0, Clock.systemUTC());
        }

        @Bean
        HeadgateMeters ownHeadgateMeters(Notices notices) {
            return new HeadgateMeters(generations, notices);
        }

        @Bean
        MigratedRateLimiter ownMigratedRateLimiter(
                ConfigurationService binding, Generations headgates, Notices notices) {
            MigratedRateLimiter.HeaderNames names = new MigratedRateLimiter.HeaderNames(
                    true, "X-Own-Remaining", "X-Own-Rate", "X-Own-Burst", "X-Own-Cost");
            return new MigratedRateLimiter(binding, headgates, names, notices, Optional::empty);
        }

        @Bean
        KeyResolver everybody() {
            return exchange -> Mono.just("everybody");
        }
    }

    /** Answers before the gateway does, as Spring Security would. */
    @Configuration(proxyBeanMethods = false)
    static class DenyingFilter {

        @Bean
        WebFilter denying() {
            return (exchange, chain) -> {
                if (!exchange.getRequest().getPath().value().startsWith("/denied/")) {
                    return chain.filter(exchange);
                }
                exchange.getResponse().setStatusCode(HttpStatus.UNAUTHORIZED);
                return exchange.getResponse().setComplete();
            };
        }
    }

    private static void assertOnlyOwnBeans(Gateway gateway, Class<?>... types) {
        for (Class<?> type : types) {
            assertThat(gateway.context.getBeanNamesForType(type)).containsExactly("own" + type.getSimpleName());
        }
    }

    /** The statuses of two requests from one address, each followed by the signature of a refusal's writer. */
    private static List<String> twice(Gateway gateway, String path, String address) {
        return Stream.generate(() -> gateway.get(path, "X-Forwarded-For", address))
                .limit(2)
                .map(reply -> (reply.status() + " " + reply.header(WRITTEN_BY)).strip())
                .toList();
    }

    private static RefusalWriter writerSigned(String signature) {
        RefusalWriter problem = new ProblemWriter(ServerCodecConfigurer.create().getWriters());
        return (exchange, refusal) -> {
            exchange.getResponse().getHeaders().set(WRITTEN_BY, signature);
            return problem.write(exchange, refusal);
        };
    }

    private static Refusals refusalsSigned(String signature) {
        return new Refusals(
                List.of(), writerSigned(signature), List.of(), Clock.systemUTC(), new Notices(Ticker.system()));
    }

    private static Gatekeeper gatekeeperSigned(String signature, Generations generations) {
        return new Gatekeeper(generations, refusalsSigned(signature), Clock.systemUTC(), new Notices(Ticker.system()));
    }

    private static Generations generationsOf(String yaml) throws IOException {
        byte[] text = yaml.replace("ONE_AN_HOUR", ONE_AN_HOUR).getBytes(StandardCharsets.UTF_8);
        StandardEnvironment environment = new StandardEnvironment();
        new YamlPropertySourceLoader()
                .load("own", new ByteArrayResource(text))
                .forEach(environment.getPropertySources()::addFirst);
        return new Generations(
                PropertiesReader.read(environment, new Surroundings(false, Set.of())),
                Ticker.system(),
                new Resolvers(null, Map.of(), (bean, failure) -> {}),
                "",
                null);
    }
}
