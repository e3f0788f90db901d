package io.github.headgate.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Three masters that share the slots. */
public record RedisCluster(List<RedisServer> nodes) implements AutoCloseable {

    public static RedisCluster start() {
        List<RedisServer> nodes = Stream.generate(RedisCluster::node).limit(3).toList();
        List<String> create = new ArrayList<>(List.of("--cluster", "create", "--cluster-yes"));
        nodes.forEach(node -> create.add(node.address()));
        nodes.get(0).cli(create.toArray(String[]::new));
        Programs.until(
                "the cluster has formed",
                () -> nodes.stream()
                        .allMatch(node -> node.cli("CLUSTER", "INFO").contains("cluster_state:ok")));
        return new RedisCluster(nodes);
    }

    /** A node that belongs to no cluster yet. */
    public static RedisServer node() {
        return new RedisServer("cluster-enabled yes", "cluster-port " + Ports.free());
    }

    /** Adds a master that has no slots. The caller closes it. */
    public RedisServer newMaster() {
        RedisServer added = node();
        added.cli("--cluster", "add-node", added.address(), nodes.get(0).address());
        String id = added.cli("CLUSTER", "MYID");
        Programs.until(
                "the master has joined",
                () -> added.cli("CLUSTER", "INFO").contains("cluster_state:ok")
                        && nodes.stream()
                                .allMatch(node -> node.cli("CLUSTER", "NODES").contains(id)));
        return added;
    }

    /** The caller closes it. */
    public RedisServer replicaOf(RedisServer master) {
        RedisServer replica = node();
        master.cli(
                "--cluster",
                "add-node",
                replica.address(),
                master.address(),
                "--cluster-slave",
                "--cluster-master-id",
                master.cli("CLUSTER", "MYID"));
        Programs.until(
                "the replica has joined",
                () -> replica.followsItsMaster()
                        && nodes.stream()
                                .allMatch(node -> node.cli("CLUSTER", "NODES").contains("slave")));
        return replica;
    }

    public RedisServer ownerOf(String key) {
        return nodes.stream()
                .filter(node -> !node.cli("EXISTS", key).startsWith("MOVED"))
                .findFirst()
                .orElseThrow();
    }

    /** Opens the move of the key's slot to another of the three masters. */
    public SlotMove beginMove(String key) {
        return beginMove(key, nodes.get((nodes.indexOf(ownerOf(key)) + 1) % nodes.size()));
    }

    public SlotMove beginMove(String key, RedisServer target) {
        RedisServer source = ownerOf(key);
        String slot = source.cli("CLUSTER", "KEYSLOT", key);
        target.cli("CLUSTER", "SETSLOT", slot, "IMPORTING", source.cli("CLUSTER", "MYID"));
        source.cli("CLUSTER", "SETSLOT", slot, "MIGRATING", target.cli("CLUSTER", "MYID"));
        return new SlotMove(this, slot, source, target);
    }

    /** The steps of {@code redis-cli --cluster reshard}, one at a time. */
    public record SlotMove(RedisCluster cluster, String slot, RedisServer source, RedisServer target) {

        public void carry(List<String> keys) {
            Stream<String> migrate =
                    Stream.of("MIGRATE", "127.0.0.1", Integer.toString(target.port()), "", "0", "5000", "KEYS");
            source.cli(Stream.concat(migrate, keys.stream()).toArray(String[]::new));
        }

        /** Carries the keys that are left, and gives the slot to the target. */
        public void finish() {
            carry(source.cli("CLUSTER", "GETKEYSINSLOT", slot, "1000").lines().toList());
            String id = target.cli("CLUSTER", "MYID");
            Stream.concat(Stream.of(target, source), cluster.nodes.stream())
                    .distinct()
                    .forEach(node -> node.cli("CLUSTER", "SETSLOT", slot, "NODE", id));
        }
    }

    /** As {@code spring.data.redis.cluster.nodes} takes them. */
    public String addresses() {
        return nodes.stream().map(RedisServer::address).collect(Collectors.joining(","));
    }

    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }
}
