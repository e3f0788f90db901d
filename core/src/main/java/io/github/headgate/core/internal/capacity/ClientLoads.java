package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.LimitedEndpointOrClient;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The calls in flight and the failures of each client. Only clients that have either are remembered. */
final class ClientLoads {

    /** So many failing clients are remembered between their calls. */
    private static final int MOST_FAILING = 64;

    /** A client floods if it holds more than this share of the calls under the limit, and more than one. */
    private static final double FLOOD_SHARE = 0.3;

    static final class Client {
        final long id;
        final Supplier<String> label;
        final FailureStreak failures = new FailureStreak();
        int inFlight;

        /** Those in flight that count against the limit. */
        int counted;

        private Client(Call call) {
            id = call.client();
            label = call.clientLabel();
        }
    }

    private final Map<Long, Client> clients = new HashMap<>();

    /** The one that failed longest ago comes first. */
    private final Set<Client> failing = new LinkedHashSet<>();

    private @Nullable Client heaviest;

    Client onSent(Call call) {
        Client client = clients.computeIfAbsent(call.client(), id -> new Client(call));
        client.inFlight++;
        heaviest = heaviest == null || client.counted > heaviest.counted ? client : heaviest;
        return client;
    }

    void onOutcome(TrackedCall tracked, boolean success, double latency, long allSuccesses, long now) {
        Client client = Objects.requireNonNull(tracked.client);
        if (client.failures.isLong()) {
            failing.remove(client);
        }
        client.failures.add(success, tracked.call.endpoint().id(), latency, tracked.successesBefore, allSuccesses, now);
        if (client.failures.isLong()) {
            failing.add(client);
        }
        forgetIfIdle(client);
        if (failing.size() > MOST_FAILING) {
            Client oldest = failing.iterator().next();
            failing.remove(oldest);
            forgetIfIdle(oldest);
        }
    }

    void onEnd(TrackedCall tracked) {
        Client client = Objects.requireNonNull(tracked.client);
        client.inFlight--;
        if (tracked.clientTrial) {
            client.failures.onTrialEnd();
        }
        forgetIfIdle(client);
    }

    private void forgetIfIdle(Client client) {
        if (client.inFlight == 0 && (failing.isEmpty() || !failing.contains(client))) {
            clients.remove(client.id, client);
        }
    }

    /** Null unless the client is failing. */
    @Nullable
    Client failing(Call call) {
        Client client = failing.isEmpty() ? null : clients.get(call.client());
        return client != null && client.failures.isLong() ? client : null;
    }

    /** The client that holds a large share of the {@code counted} calls, if any does. */
    @Nullable
    Client flooding(int counted) {
        return heaviest != null && heaviest.counted > Math.max(1, FLOOD_SHARE * counted) ? heaviest : null;
    }

    void describe(int counted, long now, List<LimitedEndpointOrClient> groups) {
        Client flooder = counted == 0 ? null : flooding(counted);
        for (Client client : failing) {
            if (client.failures.isActive(now)) {
                groups.add(group(client, FailureStreak.reason()));
            }
        }
        if (flooder != null && !flooder.failures.isActive(now)) {
            groups.add(group(
                    flooder,
                    "it holds " + flooder.counted + " of the " + counted + " calls that count against the limit"));
        }
    }

    private static LimitedEndpointOrClient group(Client client, String reason) {
        return new LimitedEndpointOrClient(LimitedEndpointOrClient.Kind.CLIENT, client.label, client.inFlight, reason);
    }
}
