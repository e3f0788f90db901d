package io.github.headgate.internal.identity;

import io.github.headgate.client.Facts;
import io.github.headgate.client.Identity;
import io.github.headgate.core.admission.Placement;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** A request whose facts and consumer are given beforehand, such as one that an operator describes. */
public final class InMemoryRequestView extends HttpRequestView {

    private final Facts facts;

    public InMemoryRequestView(IdentityRules rules, Facts facts, Identity identity, Placement placement) {
        super(rules, placement);
        this.facts = facts;
        identifyAs(identity);
    }

    @Override
    public InetAddress clientAddress() {
        return facts.clientAddress();
    }

    @Override
    public String method() {
        return facts.method();
    }

    @Override
    public PathContainer path() {
        return facts.path();
    }

    @Override
    public @Nullable String header(String name) {
        return facts.header(name);
    }

    @Override
    public @Nullable String query(String name) {
        return facts.query(name);
    }

    @Override
    public @Nullable String pathVariable(String name) {
        return facts.pathVariable(name);
    }
}
