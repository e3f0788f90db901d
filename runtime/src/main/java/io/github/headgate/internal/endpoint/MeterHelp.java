package io.github.headgate.internal.endpoint;

import static java.util.Map.entry;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The help text of each meter, by its name after {@code headgate.}. */
final class MeterHelp {

    private static final Map<String, String> TEXTS = Map.ofEntries(
            entry("requests", "Requests that met the policy, by outcome"),
            entry("keys.live", "Keys of the rate limits that are in memory"),
            entry("keys.evicted", "Keys dropped to make room at max-keys"),
            entry("keys.untracked", "Requests limited by their address, because their key had no room"),
            entry("waiting", "Requests that wait for a turn or a place"),
            entry("charges.estimated", "Requests charged an estimate, because the response gave no usage"),
            entry("factor", "What the rate limits are multiplied by"),
            entry("concurrency.limit", "The most requests that may be in flight to the upstream"),
            entry("concurrency.inflight", "Requests that hold a permit"),
            entry("concurrency.waiting", "Requests that wait for a permit"),
            entry("concurrency.limiting", "1 while a limit is set, and 0 while the guard only watches"),
            entry("banned", "Requests that a ban refused"),
            entry("overrides", "Bans, boosts, pins and dry runs that operators have in force"),
            entry("proxy.refused", "Requests refused by the address of a proxy that is not trusted"),
            entry("configuration", "A digest that is equal on instances with the same configuration"),
            entry("errors", "Internal faults that let a request through"),
            entry("reload.failed", "1 while the latest reload stands refused"),
            entry("redis.up", "1 while Redis answers"),
            entry("redis.instances", "Instances that share Redis"),
            entry("redis.calls", "Calls to Redis"),
            entry("redis.failures", "Calls to Redis that failed or timed out"),
            entry("fleet.differs", "1 while instances of this application have different configurations"),
            entry("quota.spent", "What settled requests have used of the quota, in its unit"),
            entry("quota.refused", "Requests that the quota refused"),
            entry("quota.untracked", "Requests counted in the overflow row, because their key had no room"),
            entry("usage.up", "1 while usage can be saved"),
            entry("usage.unsaved", "Counts that wait to be saved"),
            entry("usage.outbox", "Usage events that wait to be delivered"),
            entry("usage.outbox.up", "1 while the receiver takes usage events"),
            entry("directory.up", "1 unless the latest call to the directory failed"),
            entry("directory.consumers", "Consumers from the directory that are cached"),
            entry("directory.lookups", "Look-ups in the directory, by outcome"));

    private MeterHelp() {}

    static @Nullable String of(String meter) {
        return TEXTS.get(meter.substring("headgate.".length()));
    }
}
