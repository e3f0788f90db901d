package io.github.headgate.testing;

import java.util.List;

/** A master, its replica, and a sentinel that knows them as "main". */
public record RedisSentinel(RedisServer master, RedisServer replica, RedisServer sentinel) implements AutoCloseable {

    public static RedisSentinel start() {
        RedisServer master = new RedisServer();
        RedisServer replica = new RedisServer("replicaof 127.0.0.1 " + master.port());
        Programs.until("the replica is in step", replica::followsItsMaster);
        RedisServer sentinel = RedisServer.sentinelOf(master);
        Programs.until(
                "the sentinel knows the replica",
                () -> sentinel.cli("SENTINEL", "REPLICAS", "main").contains("master-link-status\nok"));
        return new RedisSentinel(master, replica, sentinel);
    }

    public boolean hasFailedOver() {
        return sentinel.cli("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main").endsWith(Integer.toString(replica.port()));
    }

    @Override
    public void close() {
        List.of(sentinel, replica, master).forEach(RedisServer::close);
    }
}
