package io.github.headgate.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Redis process that keeps nothing on disk. The system property {@code tests.redis-server} may name Valkey's. */
public final class RedisServer implements AutoCloseable {

    private final int port = Ports.free();
    private final List<String> command;
    private final Path log;
    private Process process;

    public RedisServer(String... settings) {
        this(List.of(), settings);
    }

    private RedisServer(List<String> flags, String... settings) {
        Path program = Programs.need(System.getProperty("tests.redis-server", "redis-server"));
        Path file = Programs.scratchFile(
                "redis.conf", "bind 127.0.0.1\nport " + port + "\n" + String.join("\n", settings) + "\n");
        List<String> own = flags.isEmpty() ? List.of("--save", "", "--repl-diskless-sync-delay", "0") : flags;
        command = Stream.concat(
                        Stream.of(
                                program.toString(),
                                file.toString(),
                                "--dir",
                                file.resolveSibling("").toString()),
                        own.stream())
                .toList();
        log = file.resolveSibling("redis.log");
        process = launch();
    }

    /** Watches {@code master} under the name "main", and fails it over after a second of silence. */
    public static RedisServer sentinelOf(RedisServer master) {
        return new RedisServer(
                List.of("--sentinel"),
                "sentinel monitor main 127.0.0.1 " + master.port + " 1",
                "sentinel down-after-milliseconds main 1000");
    }

    private Process launch() {
        Process started = Programs.start(command, log);
        Programs.until("Redis listens", () -> Ports.isOpen(port));
        return started;
    }

    public int port() {
        return port;
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    boolean followsItsMaster() {
        return cli("INFO", "replication").contains("master_link_status:up");
    }

    public String cli(String... words) {
        return Programs.run(Stream.concat(
                        Stream.of(Programs.need("redis-cli").toString(), "-p", Integer.toString(port)),
                        Stream.of(words))
                .toList());
    }

    /** The scripts that clients have run, which is their number of round trips. */
    public long scriptCalls() {
        return calls("eval(?:sha)?");
    }

    /** How often the commands that match have run, in scripts too. */
    public long calls(String commandPattern) {
        return Pattern.compile("cmdstat_" + commandPattern + ":calls=(\\d+)")
                .matcher(cli("INFO", "commandstats"))
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .sum();
    }

    public void freeze() {
        signal("-STOP");
    }

    public void thaw() {
        signal("-CONT");
    }

    private void signal(String signal) {
        Programs.run(List.of("sh", "-c", "kill " + signal + " " + process.pid()));
    }

    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Starts again on the same port, empty. */
    public void restart() {
        kill();
        process = launch();
    }

    @Override
    public void close() {
        kill();
    }
}
