package io.github.headgate.core.internal.override;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The overrides of one kind, by client. One thread at a time changes it, and requests read it with no lock.
 *
 * <p>An address costs one hash look-up for each prefix length in use, however many ranges there are.
 */
final class ClientIndex {

    private final Map<Target, OperatorOverride> byTarget = new ConcurrentHashMap<>();
    private final PrefixLengths ipv4 = new PrefixLengths();
    private final PrefixLengths ipv6 = new PrefixLengths();
    private final AtomicInteger consumers = new AtomicInteger();

    private static final class PrefixLengths {
        private final NavigableMap<Integer, Integer> uses = new TreeMap<>();
        volatile int[] longestFirst = {};

        void count(int prefix, int change) {
            uses.merge(prefix, change, (before, added) -> before + added == 0 ? null : before + added);
            longestFirst =
                    uses.descendingKeySet().stream().mapToInt(Integer::intValue).toArray();
        }
    }

    void put(OperatorOverride override) {
        if (byTarget.put(override.id().target(), override) == null) {
            count(override.id().target(), 1);
        }
    }

    void remove(Target target) {
        if (byTarget.remove(target) != null) {
            count(target, -1);
        }
    }

    private void count(Target target, int change) {
        if (target instanceof Target.Network network) {
            (network.ipv6() ? ipv6 : ipv4).count(network.prefix(), change);
        } else {
            consumers.addAndGet(change);
        }
    }

    boolean isEmpty() {
        return byTarget.isEmpty();
    }

    boolean hasConsumers() {
        return consumers.get() > 0;
    }

    /** Those in force for the consumer and then the address, the narrowest range first. */
    List<OperatorOverride> find(@Nullable InetAddress address, @Nullable Caller caller, Ticker ticker) {
        List<OperatorOverride> found = List.of();
        String consumer = caller == null ? null : caller.valueOf(Selector.CREDENTIAL);
        if (consumer != null && hasConsumers()) {
            String group = Objects.requireNonNull(caller).valueOf(Selector.GROUP);
            found = with(found, new Target.ConsumerName(consumer), ticker);
            found = group == null || group.equals(consumer)
                    ? found
                    : with(found, new Target.ConsumerName(group), ticker);
        }
        int[] prefixes = (address instanceof Inet4Address ? ipv4 : ipv6).longestFirst;
        if (address != null && prefixes.length > 0) {
            Target.Network single = Target.Network.of(address);
            for (int prefix : prefixes) {
                found = with(found, single.widenedTo(prefix), ticker);
            }
        }
        return found;
    }

    private List<OperatorOverride> with(List<OperatorOverride> found, Target target, Ticker ticker) {
        OperatorOverride override = byTarget.get(target);
        return override == null || !override.isInForce(ticker.read())
                ? found
                : Stream.concat(found.stream(), Stream.of(override)).toList();
    }
}
