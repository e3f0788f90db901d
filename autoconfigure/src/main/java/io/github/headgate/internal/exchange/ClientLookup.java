package io.github.headgate.internal.exchange;

import io.github.headgate.client.Identity;
import io.github.headgate.client.Resolvers;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.internal.directory.ConsumerFinder;
import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.identity.IdentityRules;
import io.github.headgate.internal.identity.PrincipalReader;
import io.github.headgate.spi.ConsumerResolver;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Asks Spring Security and the application's resolvers who is calling, so that no resolver can fail or hold up a request. */
public final class ClientLookup {

    /** A resolver that looks in memory or a nearby cache needs far less; one that hangs must not hang the request. */
    private static final Duration RESOLVER_TIMEOUT = Duration.ofSeconds(1);

    public final IdentityRules rules;
    private final Resolvers resolvers;
    private ConsumerFinder consumers = ConsumerFinder.NONE;
    boolean hasDirectory;

    public ClientLookup(IdentityRules rules, Resolvers resolvers) {
        this.rules = rules;
        this.resolvers = resolvers;
    }

    /** Set once, before the first request. The released constructor that leads here cannot carry it. */
    public void configure(ConsumerFinder finder) {
        consumers = finder;
        hasDirectory = finder.directory() != null;
    }

    public ConsumerFinder consumers() {
        return consumers;
    }

    /** An exchange to read the address and other facts from, outside admission. */
    public ExchangeRequest read(ServerWebExchange exchange) {
        return new ExchangeRequest(
                exchange, null, ExchangeRequest.UNROUTED, this, Context.empty(), RequestView.Purpose.SERVE);
    }

    /** Always gives an identity, if only the anonymous one. */
    public Mono<Identity> identify(ServerWebExchange exchange, HttpRequestView request) {
        Mono<Identity> authenticated =
                exchange.getPrincipal().map(PrincipalReader::identify).defaultIfEmpty(Identity.ANONYMOUS);
        ConsumerResolver own = resolvers.consumerResolver();
        if (own == null) {
            return authenticated.map(
                    identity -> identity.consumer() != null ? identity : renamed(identity, request.ownerOfApiKey()));
        }
        return authenticated.flatMap(identity -> ask("The ConsumerResolver", () -> own.resolve(exchange))
                .filter(name -> !name.isBlank())
                .map(name -> renamed(identity, name))
                .defaultIfEmpty(renamed(identity, null)));
    }

    /** Tells the request who its consumer is, once the file or the directory has had its say. */
    Mono<Void> findConsumer(Identity identity, HttpRequestView request) {
        CompletableFuture<FoundConsumer> found;
        if (identity.consumer() != null) {
            found = consumers.byName(identity.consumer());
        } else {
            found = resolvers.consumerResolver() == null
                    ? consumers.byApiKey(request)
                    : CompletableFuture.completedFuture(FoundConsumer.NOBODY);
        }
        if (found.isDone()) {
            request.identifyAs(identity, found.join());
            return Mono.empty();
        }
        return Mono.fromFuture(found, true)
                .doOnNext(consumer -> request.identifyAs(identity, consumer))
                .then();
    }

    /** Asks the {@code KeyResolver} beans that the selectors name, and has the request remember their answers. */
    public Mono<Void> resolveKeys(Set<Selector> selectors, ServerWebExchange exchange, HttpRequestView request) {
        return Flux.fromIterable(selectors)
                .flatMap(selector -> key(selector.name(), exchange).map(key -> Map.entry(selector, key)))
                .doOnNext(resolved -> request.remember(resolved.getKey(), bean -> resolved.getValue()))
                .then();
    }

    private static Identity renamed(Identity identity, @Nullable String consumer) {
        return new Identity(consumer, identity.authorities(), identity.claims());
    }

    private Mono<String> key(String bean, ServerWebExchange exchange) {
        return ask(
                "KeyResolver '" + bean + "'",
                () -> Objects.requireNonNull(resolvers.keyResolvers().get(bean)).resolve(exchange));
    }

    private <T> Mono<T> ask(String who, Supplier<Mono<T>> question) {
        return Mono.defer(() -> {
                    Mono<T> answer = question.get();
                    // A Callable answers on the spot, so it needs no timer.
                    return answer instanceof Callable ? answer : answer.timeout(RESOLVER_TIMEOUT);
                })
                .onErrorResume(failure -> {
                    resolvers.onFailure().accept(who, failure);
                    return Mono.empty();
                });
    }
}
