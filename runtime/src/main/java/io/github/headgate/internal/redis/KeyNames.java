package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.Split;
import java.util.List;
import java.util.stream.IntStream;

/** The name of every key in Redis. They are part of the stored formats, as is the way in which usage is sharded. */
final class KeyNames {

    /** Usage is spread over so many hash slots. */
    static final int SHARDS = 16;

    /** The keys of one shard of usage, which share a hash slot. */
    record Shard(int index, String start, String latest, String periods) {

        String anonymous(QuotaId quota) {
            return start + "anonymous:" + quota.name() + ":" + quota.per().label();
        }

        String adjustments() {
            return start + "adjustments";
        }

        String journal(String instance, int lane) {
            return start + "journal:" + instance + "-" + lane;
        }
    }

    private final String prefix;
    private final List<Shard> shards;

    KeyNames(String prefix) {
        this.prefix = prefix;
        this.shards = IntStream.range(0, SHARDS)
                .mapToObj(index -> {
                    String start = prefix + ":usage-v1:{usage-" + index + "}:";
                    return new Shard(index, start, start + "latest", start + "periods");
                })
                .toList();
    }

    String budget(String key) {
        return prefix + ":v1:" + key;
    }

    /** For usage, the first of its shard's keys. */
    String of(Operation operation) {
        if (operation instanceof Operation.OnBudget onBudget) {
            return budget(onBudget.terms().key());
        }
        return operation instanceof Operation.OnHold hold
                ? prefix + ":holds-v1:" + hold.key()
                : shardOf(((Operation.OnUsage) operation).terms().key()).latest();
    }

    String fleet(String name) {
        return prefix + ":v1:{fleet}:" + name;
    }

    String overrides(String name) {
        return prefix + ":overrides-v1:" + name;
    }

    String consumers(String name) {
        return prefix + ":consumers-v1:{consumers}:" + name;
    }

    String notes() {
        return shard(0).start() + "notes";
    }

    Shard shard(int index) {
        return shards.get(index);
    }

    Shard shardOf(QuotaKey key) {
        return shards.get(shardIndex(key.id()));
    }

    static int shardIndex(String key) {
        return Math.floorMod(Split.keyIn(key).hashCode(), SHARDS);
    }
}
