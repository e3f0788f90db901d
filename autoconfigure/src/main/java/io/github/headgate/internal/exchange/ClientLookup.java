package io.github.headgate.internal.exchange;

import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.directory.ConsumerFinder;
import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.identity.Identity;
import io.github.headgate.internal.identity.PrincipalReader;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.spi.ConsumerResolver;
import java.security.Principal;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Asks Spring Security and the application's resolvers who is calling, so that no resolver can fail or hold up a request. */
public final class ClientLookup {

    /** A resolver that looks in memory or a nearby cache needs far less; one that hangs must not hang the request. */
    private static final Duration RESOLVER_TIMEOUT = Duration.ofSeconds(1);

    private final @Nullable ConsumerResolver consumerResolver;
    private final Map<String, Function<ServerWebExchange, Mono<String>>> keyResolvers;
    private final Notices notices;

    /** @param keyResolvers by bean name */
    public ClientLookup(
            @Nullable ConsumerResolver consumerResolver,
            Map<String, Function<ServerWebExchange, Mono<String>>> keyResolvers,
            Notices notices) {
        this.consumerResolver = consumerResolver;
        this.keyResolvers = keyResolvers;
        this.notices = notices;
    }

    /** Tells the request who its consumer is. */
    CompletableFuture<?> identify(
            ServerWebExchange exchange, HttpRequestView request, ConsumerFinder consumers, ContextView context) {
        Mono<Principal> principal = exchange.getPrincipal();
        if (consumerResolver == null && principal.equals(Mono.<Principal>empty())) {
            // With no security in front, the common request is spared a subscription.
            return findConsumer(Identity.ANONYMOUS, request, consumers);
        }
        return principal
                .map(PrincipalReader::identify)
                .defaultIfEmpty(Identity.ANONYMOUS)
                .flatMap(identity -> resolveConsumer(identity, exchange))
                .flatMap(identity -> Mono.fromFuture(findConsumer(identity, request, consumers), true))
                .contextWrite(context)
                .toFuture();
    }

    private Mono<Identity> resolveConsumer(Identity identity, ServerWebExchange exchange) {
        ConsumerResolver own = consumerResolver;
        if (own == null) {
            return Mono.just(identity);
        }
        return ask("The ConsumerResolver", () -> own.resolve(exchange))
                .filter(name -> !name.isBlank())
                .map(name -> renamed(identity, name))
                .defaultIfEmpty(renamed(identity, null));
    }

    /** Once the file or the directory has had its say. */
    private CompletableFuture<?> findConsumer(Identity identity, HttpRequestView request, ConsumerFinder consumers) {
        CompletableFuture<FoundConsumer> found;
        if (identity.consumer() != null) {
            found = consumers.byName(identity);
        } else {
            found = consumerResolver == null
                    ? consumers.byApiKey(request)
                    : CompletableFuture.completedFuture(FoundConsumer.NOBODY);
        }
        return found.thenAccept(consumer -> request.identifyAs(identity, consumer));
    }

    /** Asks the {@code KeyResolver} beans that the selectors name, and has the request remember their answers. */
    Mono<Void> resolveKeys(Set<Selector> selectors, ServerWebExchange exchange, HttpRequestView request) {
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
                () -> Objects.requireNonNull(keyResolvers.get(bean)).apply(exchange));
    }

    private <T> Mono<T> ask(String who, Supplier<Mono<T>> question) {
        return Mono.defer(() -> {
                    Mono<T> answer = question.get();
                    // A Callable answers on the spot, so it needs no timer.
                    return answer instanceof Callable ? answer : answer.timeout(RESOLVER_TIMEOUT);
                })
                .onErrorResume(failure -> {
                    notices.beanFailed(who, failure);
                    return Mono.empty();
                });
    }
}
