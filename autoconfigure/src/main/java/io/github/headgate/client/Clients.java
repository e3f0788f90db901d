package io.github.headgate.client;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.admission.Attached;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.Selection;
import io.github.headgate.core.internal.facade.Facade;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.internal.exchange.ClientLookup;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.identity.IdentityRules;
import io.github.headgate.internal.identity.InMemoryRequestView;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Works out who is asking, under one generation's settings.
 *
 * @deprecated Its methods are single steps of the pipeline, which the gateway runs as a whole.
 */
@Deprecated
public final class Clients extends Facade<ClientLookup> {

    public Clients(HeadgateProperties properties, Resolvers resolvers, String basePath) {
        super(new ClientLookup(new IdentityRules(properties, basePath), resolvers));
    }

    public Facts factsOf(ServerWebExchange exchange) {
        return lookup().read(exchange);
    }

    /** The client's address as it is used in keys. */
    public String keyOf(Facts facts) {
        return request(facts, Identity.ANONYMOUS, ExchangeRequest.UNROUTED).address();
    }

    /** Whether the request came through a proxy although none is trusted, so that many clients share one address. */
    public boolean ignoresProxyOf(ServerWebExchange exchange) {
        return lookup().read(exchange).hasUntrustedProxy();
    }

    public boolean needIdentity(List<Attached> attached) {
        return attached.stream().map(Attached::policy).anyMatch(ActivePolicy::needsConsumer);
    }

    /** Always gives an identity, if only the anonymous one. */
    public Mono<Identity> identify(ServerWebExchange exchange) {
        return lookup().identify(exchange, lookup().read(exchange));
    }

    public ClientRequest request(Facts facts, Identity identity, Placement placement) {
        return new ClientRequest(new InMemoryRequestView(lookup().rules, facts, identity, placement));
    }

    /** Asks the {@code KeyResolver} beans that the selected policies name; null if they name none. */
    public @Nullable Mono<Void> resolveKeys(Selection selection, ClientRequest request, ServerWebExchange exchange) {
        Set<Selector> resolvers = IntStream.range(0, selection.size())
                .mapToObj(selection::policy)
                .flatMap(ActivePolicy::resolversOf)
                .collect(Collectors.toSet());
        return resolvers.isEmpty() ? null : lookup().resolveKeys(resolvers, exchange, request.view);
    }

    private ClientLookup lookup() {
        return Facades.unwrap(this);
    }
}
