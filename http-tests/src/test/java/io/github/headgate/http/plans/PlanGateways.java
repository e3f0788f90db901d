package io.github.headgate.http.plans;

import io.github.headgate.core.policy.Ticker;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.spi.QuotaEvent;
import io.github.headgate.testing.ManualClock;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisServer;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;

/** Starts gateways whose calendar a test sets, and keeps the events that they publish. */
@Configuration(proxyBeanMethods = false)
class PlanGateways {

    static final ManualClock CLOCK = new ManualClock();
    static final AtomicLong NANOS = new AtomicLong();
    static final List<QuotaEvent> EVENTS = new CopyOnWriteArrayList<>();
    static final String[] ACME = {"X-API-Key", "acme-key"};

    private static final String SURROUNDINGS = """
management.endpoint.headgate.access: unrestricted
management.endpoints.web.exposure.include: headgate,metrics,configprops
management.endpoint.configprops.show-values: always
headgate.redis.timeout: 5s
spring.cloud.gateway.server.webflux:
  globalcors.cors-configurations.[/**]: {allowed-origins: 'https://app.example', allowed-headers: '*'}
  routes:
    - {id: inner, uri: 'forward:/x', predicates: ['Path=/inner']}
    - {id: own-limit, uri: 'no://op', predicates: ['Path=/own-limit'], filters: ['SetStatus=429']}
    - {id: marked, uri: '%1$s', predicates: ['Path=/marked'], metadata.headgate-policies: [marked]}
    - {id: live, uri: '%2$s', predicates: ['Path=/live/**']}
    - {id: any, uri: '%1$s', predicates: ['Path=/**']}
headgate.policies.marked.dry-run: false
""";

    /** It has a usage file of its own. */
    static Gateway start(RedisServer redis, String policies, Class<?>... beans) {
        return start(redis, Programs.scratchFile("folder", "").resolveSibling("usage.db"), policies, beans);
    }

    static Gateway start(RedisServer redis, Path file, String policies, Class<?>... beans) {
        String routes =
                SURROUNDINGS.formatted(Upstreams.mock(), Upstreams.live()) + "headgate.usage.file: " + file + "\n";
        Class<?>[] all =
                Stream.concat(Stream.of(PlanGateways.class), Stream.of(beans)).toArray(Class<?>[]::new);
        return redis == null
                ? Gateway.start(routes, policies, all)
                : Gateway.startWith(
                        Gateway.Part.REDIS,
                        routes + "headgate.store: redis\nspring.data.redis.port: " + redis.port(),
                        policies,
                        all);
    }

    static Reply importInto(Gateway gateway, String csv) {
        return Gateway.begin(gateway.request("/actuator/headgate/usage/import", "Content-Type", "text/csv")
                        .POST(HttpRequest.BodyPublishers.ofString(csv)))
                .join();
    }

    @Bean
    Clock clock() {
        return CLOCK;
    }

    @Bean
    Ticker ticker() {
        return NANOS::get;
    }

    @EventListener
    void keep(QuotaEvent event) {
        EVENTS.add(event);
    }
}
