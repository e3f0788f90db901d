package io.github.headgate.client;

import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.Request;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Selector;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One request's answers to selectors and conditions.
 *
 * <p>A value that a later filter could change is remembered when first read, so that a charge after the response goes
 * to the key that was tested before it. Used by one thread at a time.
 */
public final class ClientRequest implements Request {

    private final Clients clients;
    private final Facts facts;
    private final Identity identity;
    private final Placement placement;
    private @Nullable Map<Selector, Optional<String>> remembered;
    private @Nullable String address;

    ClientRequest(Clients clients, Facts facts, Identity identity, Placement placement) {
        this.clients = clients;
        this.facts = facts;
        this.identity = identity;
        this.placement = placement;
    }

    public String route() {
        return placement.route();
    }

    @Override
    public String service() {
        return placement.service();
    }

    @Override
    public String address() {
        if (address == null) {
            address = clients.keyOf(facts);
        }
        return address;
    }

    @Override
    public @Nullable String valueOf(Selector selector) {
        return switch (selector.kind()) {
            case IP -> null;
            case CREDENTIAL -> identity.consumer();
            case ROUTE -> placement.route();
            case SERVICE -> placement.service();
            case METHOD -> facts.method();
            case HEADER -> remember(selector, facts::header);
            case QUERY -> remember(selector, facts::query);
            case PATH_VARIABLE -> remember(selector, facts::pathVariable);
            case CLAIM -> remember(selector, name -> String.join(",", identity.claim(name)));
            case RESOLVER -> remember(selector, notAskedInTime -> null);
        };
    }

    @Override
    public boolean meetsConditionsOf(Policy policy) {
        return clients.needsOf(policy).areMetBy(facts, identity);
    }

    /** Keeps the first value read for a selector. A blank one is no value. */
    @Nullable
    String remember(Selector selector, Function<String, @Nullable String> readByName) {
        if (remembered == null) {
            remembered = new HashMap<>();
        }
        return remembered
                .computeIfAbsent(
                        selector,
                        absent -> Optional.ofNullable(readByName.apply(absent.name()))
                                .filter(value -> !value.isBlank()))
                .orElse(null);
    }
}
