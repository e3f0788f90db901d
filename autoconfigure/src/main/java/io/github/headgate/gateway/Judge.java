package io.github.headgate.gateway;

import io.github.headgate.client.ClientRequest;
import io.github.headgate.client.Clients;
import io.github.headgate.client.Identity;
import io.github.headgate.client.Wire;
import io.github.headgate.core.admission.Attached;
import io.github.headgate.core.admission.Decision;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.Selection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Finds the policies of an exchange and has them decide. It writes nothing. */
final class Judge {

    private final Notices notices;

    Judge(Notices notices) {
        this.notices = notices;
    }

    /**
     * Empty when no policy applies. A null {@code route} is an unrouted request.
     *
     * @param onRuling called before the ruling is emitted, because a cancelled subscriber would drop its permits
     */
    Mono<Ruling> decide(
            GatewayGeneration generation,
            ServerWebExchange exchange,
            @Nullable Route route,
            Consumer<Ruling> onRuling) {
        Placement anonymous =
                generation.place(route, null, generation.listeners().of(exchange));
        List<Attached> attached = generation.core().attachedTo(anonymous);
        boolean byConsumer = route != null && generation.hasConsumerPolicies();
        if (!byConsumer && !generation.clients().needIdentity(attached)) {
            return decide(generation, exchange, Identity.ANONYMOUS, anonymous, attached, onRuling);
        }
        return generation.clients().identify(exchange).flatMap(identity -> {
            Placement placement = generation.place(route, identity.consumer(), anonymous.listeners());
            List<Attached> all =
                    placement.consumer() == null ? attached : generation.core().attachedTo(placement);
            return decide(generation, exchange, identity, placement, all, onRuling);
        });
    }

    private Mono<Ruling> decide(
            GatewayGeneration generation,
            ServerWebExchange exchange,
            Identity identity,
            Placement placement,
            List<Attached> attached,
            Consumer<Ruling> onRuling) {
        if (attached.isEmpty()) {
            return Mono.empty();
        }
        return withKeys(generation, exchange, identity, placement, attached, (selection, request) -> {
            Function<Decision, Ruling> rule = decision -> {
                Ruling ruling = new Ruling(generation, selection, request, decision);
                onRuling.accept(ruling);
                return ruling;
            };
            return selection.isShared()
                    ? Wire.await(generation.core().admitShared(selection, request), exchange, rule)
                    : Mono.just(rule.apply(generation.core().admit(selection, request)));
        });
    }

    /** A refusal if the sender, taken as anonymous and unrouted, is over a rate limit; else empty. Spends nothing. */
    Mono<Ruling> screen(GatewayGeneration generation, ServerWebExchange exchange) {
        Placement placement =
                generation.place(null, null, generation.listeners().of(exchange));
        return withKeys(
                generation,
                exchange,
                Identity.ANONYMOUS,
                placement,
                generation.core().attachedTo(placement),
                (selection, request) -> Mono.justOrEmpty(generation.core().screen(selection, request))
                        .map(limited -> new Ruling(generation, selection, request, limited)));
    }

    private Mono<Ruling> withKeys(
            GatewayGeneration generation,
            ServerWebExchange exchange,
            Identity identity,
            Placement placement,
            List<Attached> attached,
            BiFunction<Selection, ClientRequest, Mono<Ruling>> step) {
        Clients clients = generation.clients();
        ClientRequest request = clients.request(clients.factsOf(exchange), identity, placement);
        Selection selection = generation.core().select(attached, request);
        if (selection.size() == 0) {
            return Mono.empty();
        }
        if (clients.ignoresProxyOf(exchange)) {
            notices.warn(
                    "untrusted proxy",
                    () -> "Requests carry forwarded headers, but headgate.client.trusted-proxies is empty, so all"
                            + " clients behind " + request.address()
                            + " share its address. If that is your proxy, list it there.");
        }
        Mono<Void> resolving = clients.resolveKeys(selection, request, exchange);
        return resolving == null
                ? step.apply(selection, request)
                : resolving.then(Mono.defer(() -> step.apply(selection, request)));
    }
}
