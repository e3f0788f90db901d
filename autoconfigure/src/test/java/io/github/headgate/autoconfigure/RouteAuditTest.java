package io.github.headgate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.gateway.GatewayRoutes;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.generation.PlanServices;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.settings.TestConfigurations;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.gateway.config.GatewayProperties;
import org.springframework.cloud.gateway.config.HttpClientProperties;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.http.codec.ServerCodecConfigurer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

class RouteAuditTest {

    private static Route routeTo(String host) {
        return Route.async()
                .id(host)
                .uri("http://" + host)
                .predicate(exchange -> true)
                .build();
    }

    @Test
    void g3OfTwoRefreshesThatOverlapTheNewerWins() {
        Notices notices = new Notices(Ticker.system());
        Generations generations = new Generations(
                "",
                null,
                new PlanServices(
                        "",
                        Clock.systemUTC(),
                        Ticker.system(),
                        event -> {},
                        ServerCodecConfigurer.create(),
                        JdkClientHttpConnector::new,
                        null),
                notices,
                () -> "gateway");
        generations.reload(
                TestConfigurations.read("headgate: {global-policies: [p], policies.p.concurrency.algorithm: fixed}"));
        Sinks.One<Route> older = Sinks.one();
        AtomicInteger asked = new AtomicInteger();
        RouteLocator routes =
                () -> asked.getAndIncrement() == 0 ? older.asMono().flux() : Flux.just(routeTo("newer"));
        RouteAudit listener = new RouteAudit(
                generations, new GatewayRoutes(() -> routes, new GatewayProperties(), new HttpClientProperties()));
        Supplier<Set<String>> services =
                () -> generations.policy("p").orElseThrow().limiterSnapshots().keySet();
        listener.runSoon();
        await().until(() -> older.currentSubscriberCount() == 1);
        listener.runSoon();
        await().until(() -> !services.get().isEmpty());

        older.tryEmitValue(routeTo("older"));

        await().during(Duration.ofMillis(300))
                .untilAsserted(() -> assertThat(services.get()).containsExactly("newer:80"));
    }
}
