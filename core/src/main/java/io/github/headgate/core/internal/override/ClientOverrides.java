package io.github.headgate.core.internal.override;

import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.policy.Ticker;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The bans and boosts, as requests look them up. Safe for any thread. */
public final class ClientOverrides {

    final ClientIndex bans = new ClientIndex();
    final ClientIndex boosts = new ClientIndex();
    private final Ticker ticker;

    ClientOverrides(Ticker ticker) {
        this.ticker = ticker;
    }

    /** Whether a request's consumer must be found even if no policy asks for it. */
    public boolean nameConsumers() {
        return bans.hasConsumers() || boosts.hasConsumers();
    }

    public boolean banConsumers() {
        return bans.hasConsumers();
    }

    /** The time until the last of the client's bans ends; null if it has none. */
    public @Nullable Duration banOf(@Nullable InetAddress address, @Nullable Caller caller) {
        List<OperatorOverride> found = bans.find(address, caller, ticker);
        return found.isEmpty()
                ? null
                : Collections.max(
                        found.stream().map(ban -> ban.timeLeft(ticker.read())).toList());
    }

    /** Boosts do not multiply: the consumer's holds, or else that of the narrowest range. */
    public @Nullable Boost boostOf(@Nullable InetAddress address, @Nullable Caller caller) {
        List<OperatorOverride> found = boosts.find(address, caller, ticker);
        return found.isEmpty()
                ? null
                : new Boost(
                        found.get(0).details().factor(),
                        found.get(0).id().target() instanceof Target.ConsumerName named ? named.name() : null);
    }

    /** The bans and then the boosts that cover the client. */
    public List<OperatorOverride> of(@Nullable InetAddress address, @Nullable Caller caller) {
        return Stream.of(bans, boosts)
                .flatMap(index -> index.find(address, caller, ticker).stream())
                .toList();
    }
}
