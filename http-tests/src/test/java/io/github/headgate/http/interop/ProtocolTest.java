package io.github.headgate.http.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Raw;
import io.github.headgate.http.SharedGateway;
import io.github.headgate.http.Time;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ReflectionUtils;
import reactor.core.publisher.Flux;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.ProxyProtocolSupportType;

/** gRPC's statuses and the PROXY protocol, on a gateway that is initialized lazily. */
@ExtendWith(BlockingCallCheck.class)
class ProtocolTest {

    private static DisposableServer upstream;
    private static Gateway gateway;

    @Configuration(proxyBeanMethods = false)
    static class ProxyProtocol {

        /** Boot's customizer type moved between its lines, so the server's own factory is reached by its bean. */
        @Bean
        static BeanPostProcessor acceptProxyProtocol() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    Method add = ReflectionUtils.findMethod(bean.getClass(), "addServerCustomizers", (Class<?>[]) null);
                    if (add != null) {
                        Class<?> type = add.getParameterTypes()[0].getComponentType();
                        Object[] customizers = (Object[]) Array.newInstance(type, 1);
                        customizers[0] = Proxy.newProxyInstance(
                                type.getClassLoader(),
                                new Class<?>[] {type},
                                (self, method, arguments) -> method.getName().equals("apply")
                                        ? ((HttpServer) arguments[0]).proxyProtocol(ProxyProtocolSupportType.AUTO)
                                        : method.invoke(this, arguments));
                        ReflectionUtils.invokeMethod(add, bean, (Object) customizers);
                    }
                    return bean;
                }
            };
        }
    }

    @BeforeAll
    static void start() {
        upstream = HttpServer.create()
                .host("127.0.0.1")
                .port(0)
                .route(routes -> routes.get(
                                "/headers/{code}",
                                (request, response) -> response.header("Content-Type", "application/grpc")
                                        .header("grpc-status", request.param("code"))
                                        .send())
                        .get(
                                "/trailers/{code}",
                                (request, response) -> response.header("Content-Type", "application/grpc")
                                        .header("Trailer", "grpc-status")
                                        .trailerHeaders(trailers -> trailers.set("grpc-status", request.param("code")))
                                        .sendString(Flux.just("first", "last"))))
                .bindNow();
        gateway = Gateway.start(
                "server.forward-headers-strategy: native\nspring.main.lazy-initialization: true\nspring.cloud.gateway.server.webflux.routes: [{id: a, uri: 'http://127.0.0.1:"
                        + upstream.port() + "', predicates: ['Path=/**']}]",
                "",
                Time.class,
                ProxyProtocol.class);
    }

    @AfterAll
    static void stop() {
        gateway.close();
        upstream.disposeNow();
    }

    @ParameterizedTest
    @CsvSource({
        "headers/14, 1",
        "trailers/14, 1",
        "trailers/8, 1",
        "trailers/4, 1",
        "headers/99, 1",
        "trailers/0, 0",
        "trailers/5, 0",
        "headers/16, 0"
    })
    void a4AGrpcStatusCountsAsItsHttpEquivalent(String path, int errorRate) {
        gateway.run("headgate: {global-policies: [p], client.trusted-proxies: none, policies.p: {"
                + SharedGateway.limit("ip", 100_000) + ", adaptive: {ewma-window: 10ms, max-factor: 2}}}");

        for (int i = 0; i < 20; i++) {
            Time.pass(Duration.ofMillis(5));
            assertThat(gateway.get("/" + path).status()).isEqualTo(200);
        }

        await().untilAsserted(() ->
                assertThat(Math.round(gateway.figure("errorRate"))).isEqualTo(errorRate));
        assertThat(gateway.figure("factor") > 1).isEqualTo(errorRate == 0);
    }

    private static int behindProxy(String client, String... headers) throws IOException {
        try (Raw proxy = new Raw(
                gateway.port,
                "127.0.0.1",
                "PROXY TCP4 " + client + " 192.0.2.200 4000 80\r\nGET /headers/0",
                headers)) {
            return proxy.status();
        }
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.1, 200", "10.0.0.1, 429"})
    void i1TheProxyProtocolNamesTheClientOnlyIfThePeerIsTrusted(String trusted, int others) throws IOException {
        gateway.run("headgate: {global-policies: [p], client.trusted-proxies: [" + trusted + "], policies.p: {"
                + SharedGateway.limit("ip", 1) + "}}");

        assertThat(List.of(
                        behindProxy("192.0.2.1"),
                        behindProxy("192.0.2.2"),
                        behindProxy("192.0.2.3"),
                        behindProxy("192.0.2.1")))
                .containsExactly(200, others, others, 429);
    }

    @Test
    void i1BehindTheProxyProtocolAForgedHeaderCannotPickTheAddress() throws IOException {
        gateway.run("headgate: {limit: 1/1m, client.trusted-proxies: private}");

        assertThat(List.of(
                        behindProxy("192.0.2.1", "X-Forwarded-For: 198.51.100.1"),
                        behindProxy("192.0.2.1", "X-Forwarded-For: 198.51.100.2"),
                        behindProxy("192.0.2.1", "Forwarded: for=198.51.100.3"),
                        behindProxy("192.0.2.2", "X-Forwarded-For: 198.51.100.1")))
                .containsExactly(200, 429, 429, 200);
    }

    @Test
    void lazyInitializationLeavesNoBeanOfHeadgatesUnmade() {
        assertThat(Stream.of(gateway.context.getBeanDefinitionNames()).filter(name -> name.startsWith("headgate")))
                .contains("headgateIdleKeySweeper")
                .allMatch(gateway.context.getBeanFactory()::containsSingleton);
    }
}
