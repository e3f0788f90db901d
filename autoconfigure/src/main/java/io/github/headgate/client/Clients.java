package io.github.headgate.client;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.admission.Attached;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.Selection;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Sha256;
import io.github.headgate.spi.ConsumerResolver;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Works out who is asking, under one generation's settings. */
public final class Clients {

    private final HeadgateProperties.Client settings;
    private final Map<String, String> apiKeyOwners;
    private final Resolvers resolvers;
    private final ProxyChain proxies;
    private final Map<String, PolicyNeeds> needs = new HashMap<>();

    public Clients(HeadgateProperties properties, Resolvers resolvers, String basePath) {
        this.settings = properties.client();
        this.apiKeyOwners = properties.apiKeyOwners();
        this.resolvers = resolvers;
        this.proxies = new ProxyChain(settings.trustedProxies(), settings.addressHeader());
        properties.policySet().policies().forEach(policy -> needs.put(policy.name(), PolicyNeeds.of(policy, basePath)));
    }

    public Facts factsOf(ServerWebExchange exchange) {
        return new ExchangeFacts(exchange, proxies);
    }

    /** The client's address as it is used in keys. */
    public String keyOf(Facts facts) {
        return Addresses.key(facts.clientAddress(), settings.ipv6Prefix());
    }

    /** Whether the request came through a proxy although none is trusted, so that many clients share one address. */
    public boolean ignoresProxyOf(ServerWebExchange exchange) {
        return settings.trustedProxies().isEmpty()
                && (Wire.of(exchange).requestHeaders().contains(settings.addressHeader())
                        || Wire.of(exchange).requestHeaders().contains("Forwarded"));
    }

    public boolean needIdentity(List<Attached> attached) {
        for (Attached each : attached) {
            if (needsOf(each.policy()).identity()) {
                return true;
            }
        }
        return false;
    }

    /** Always gives an identity, if only the anonymous one. */
    public Mono<Identity> identify(ServerWebExchange exchange) {
        Mono<Identity> authenticated =
                exchange.getPrincipal().map(Principals::identify).defaultIfEmpty(Identity.ANONYMOUS);
        ConsumerResolver own = resolvers.consumerResolver();
        if (own == null) {
            return authenticated.map(
                    identity -> identity.consumer() != null ? identity : identity.as(ownerOfApiKey(exchange)));
        }
        return authenticated.flatMap(identity -> resolvers
                .ask("The ConsumerResolver", () -> own.resolve(exchange))
                .filter(name -> !name.isBlank())
                .map(identity::as)
                .defaultIfEmpty(identity.as(null)));
    }

    private @Nullable String ownerOfApiKey(ServerWebExchange exchange) {
        String key = apiKeyOwners.isEmpty()
                ? null
                : exchange.getRequest().getHeaders().getFirst(settings.apiKeyHeader());
        return key == null ? null : apiKeyOwners.get(Sha256.hex(key));
    }

    public ClientRequest request(Facts facts, Identity identity, Placement placement) {
        return new ClientRequest(this, facts, identity, placement);
    }

    /** Asks the {@code KeyResolver} beans that the selected policies name; null if they name none. */
    public @Nullable Mono<Void> resolveKeys(Selection selection, ClientRequest request, ServerWebExchange exchange) {
        Set<Selector> wanted = Set.of();
        for (int i = 0; i < selection.size(); i++) {
            List<Selector> own = needsOf(selection.policy(i)).resolvers();
            if (!own.isEmpty()) {
                wanted = new HashSet<>(wanted);
                wanted.addAll(own);
            }
        }
        if (wanted.isEmpty()) {
            return null;
        }
        return Flux.fromIterable(wanted)
                .flatMap(selector -> resolvers.key(selector.name(), exchange).map(key -> Map.entry(selector, key)))
                .doOnNext(resolved -> request.remember(resolved.getKey(), bean -> resolved.getValue()))
                .then();
    }

    PolicyNeeds needsOf(Policy policy) {
        return Objects.requireNonNull(needs.get(policy.name()));
    }
}
