package io.github.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.cli.internal.format.LogOptions;
import io.github.headgate.cli.internal.io.Progress;
import io.github.headgate.cli.internal.log.LogReader;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.CollectionUtils;

/** Sends a log through a real gateway, and holds the replay against its answers. {@code -Dreplay.log=FILE} adds a log of your own. */
@Tag("slow")
class AgreementTest {

    private static final String YAML = """
            spring.cloud.gateway.server.webflux.routes:
              - {id: rest, order: 9, uri: "http://127.0.0.1:${upstream:1}", predicates: ["Path=/blog/**,/shuttle/**,/exact"]}
              - {id: off, enabled: false, uri: "http://127.0.0.1:${upstream:1}", predicates: [Path=/**]}
              - id: tenants
                uri: http://127.0.0.1:${upstream:1}
                predicates: ["Host={tenant}.api.example.com", "Method=GET,POST"]
                metadata.headgate-policies: by-tenant
              - id: files
                uri: http://127.0.0.1:${upstream:1}
                predicates: [{name: Path, args: {patterns: ["/images/{tenant}/**", "/presentations/{tenant}/**", "/blog/files/{tenant}"]}}]
            headgate:
              limit: [2/1s, 6/1m]
              usage.path: /quota
              global-policies: [misses, trial]
              listeners.admin: {hosts: [admin.example.com], policies: [members]}
              routes: {files.policies: [by-tenant], rest.policies: [daily, search]}
              consumers: {ann: {policies: [pro], scale: 2}, bob: {limits: {calls: 20}, zone: Asia/Tokyo}}
              policies:
                pro: {replaces: [default-limit], rate-limits: [{selectors: [consumer], windows: [{requests: 2, per: 5s, burst: 1}]}]}
                by-tenant.rate-limits: [{selectors: ["path-variable:tenant", method], windows: [7/1m], cost: 2}]
                daily.quotas: [{name: calls, selectors: [consumer], limit: 12, per: hour}]
                misses:
                  unless.cidrs: [192.0.2.0/30]
                  rate-limits: [{selectors: [ip], windows: [2/1m], charge.statuses: [404, 5xx]}]
                search:
                  when: {methods: [GET], paths: [/blog/**]}
                  rate-limits: [{selectors: ["query:q"], ignore-case: true, windows: [1/5m]}]
                members.require-consumer: true
                trial: {dry-run: true, rate-limits: [{selectors: [route], windows: [1/1s]}]}
            """;

    @TempDir
    Path directory;

    private static String generated() {
        Random random = new Random(1);
        StringBuilder log = new StringBuilder("time\tip\tuser\tmethod\tpath\thost\tstatus\n");
        long millis = Instant.parse("2026-03-02T00:40:00Z").toEpochMilli();
        for (int i = 0; i < 2500; i++) {
            millis += random.nextInt(10) == 0 ? random.nextInt(15_000) : random.nextInt(3) * 100;
            log.append(String.join(
                            "\t",
                            Long.toString(millis - random.nextInt(3) * 500L),
                            pick(
                                    random,
                                    "192.0.2.1",
                                    "192.0.2.1",
                                    "192.0.2.9",
                                    "198.51.100.7",
                                    "2001:db8::1",
                                    "2001:db8::2"),
                            pick(random, "", "", "", "ann", "bob", "eve"),
                            pick(random, "GET", "GET", "GET", "HEAD", "POST", "DELETE"),
                            pick(
                                    random,
                                    "/blog/a?q=x+y",
                                    "/blog/b?q=X%20Y&q=z",
                                    "/blog?q",
                                    "/blog/c?a=1;q=2",
                                    "/blog/d?q=%zz",
                                    "/blog/files/a",
                                    "/blog/files/a/",
                                    "/images/a/1",
                                    "/images/%61/2",
                                    "/images/b/../a",
                                    "/images/a;v=1/x",
                                    "/exact",
                                    "/exact/",
                                    "/shuttle//x",
                                    "/%zz",
                                    "/quota",
                                    "/nowhere",
                                    "/blog/{a}|b",
                                    "/blog/e?q={x}|^",
                                    "/blog/f?q=%ff",
                                    "/exact#top",
                                    "/blog/g h",
                                    "/blog/é"),
                            pick(
                                    random,
                                    "www.example.com",
                                    "www.example.com",
                                    "www.example.com",
                                    "a.api.example.com",
                                    "b.api.example.com:8443",
                                    "Admin.Example.com"),
                            pick(random, "200", "200", "200", "200", "200", "200", "404", "503")))
                    .append('\n');
        }
        return log.toString();
    }

    private static String pick(Random random, String... values) {
        return values[random.nextInt(values.length)];
    }

    @Test
    void replayRefusesWhatAGatewayRefuses() throws IOException {
        Map<String, List<LogEntry>> refused = assertAgreement(Programs.scratchFile("access.tsv", generated()));

        assertThat(refused.keySet())
                .containsExactlyInAnyOrder("default-limit", "pro", "by-tenant", "daily", "misses", "search", "members");
    }

    @Test
    @EnabledIfSystemProperty(named = "replay.log", matches = ".+")
    void theSameHoldsForAGivenLog() throws IOException {
        assertThat(assertAgreement(Path.of(System.getProperty("replay.log")))).isNotEmpty();
    }

    private Map<String, List<LogEntry>> assertAgreement(Path log) throws IOException {
        List<LogEntry> entries = new ArrayList<>();
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        new LogReader(
                        new LogOptions(Map.of(), ZoneOffset.UTC, null, List.of(), true),
                        System.in,
                        nowhere,
                        new Progress(nowhere, () -> 0))
                .read(List.of(log), entries::add);
        entries.sort(Comparator.comparingLong(LogEntry::time));
        Map<String, List<LogEntry>> refused = new TreeMap<>();
        try (LiveGateway gateway =
                new LiveGateway(YAML, Instant.EPOCH.plusNanos(entries.get(0).time()), directory.resolve("usage.db"))) {
            for (LogEntry entry : entries) {
                gateway.send(entry)
                        .ifPresent(policy -> refused.computeIfAbsent(policy, none -> new ArrayList<>())
                                .add(entry));
            }
        }
        Run replay = Run.of(
                "replay",
                "--json",
                "--host",
                "www.example.com",
                "--config",
                Run.file("gateway.yml", YAML),
                log.toString());

        assertThat(replay.number("/refused"))
                .isEqualTo(refused.values().stream().mapToInt(List::size).sum());
        refused.forEach((policy, requests) -> assertThat(replay.number("/policies/" + policy + "/refused"))
                .as(policy)
                .isEqualTo(requests.size()));
        for (String byClient : List.of("default-limit", "daily", "pro")) {
            assertThat(replay.json()
                            .at("/policies/" + byClient + "/keys")
                            .valueStream()
                            .map(key -> Stream.of("key", "refused", "first", "last")
                                    .map(field -> key.get(field).asString())
                                    .toList()))
                    .containsExactlyInAnyOrderElementsOf(byClient(refused.getOrDefault(byClient, List.of())));
        }
        return refused;
    }

    private static List<List<String>> byClient(List<LogEntry> refused) {
        return refused.stream()
                .collect(Collectors.groupingBy(
                        entry ->
                                entry.user().isEmpty() ? entry.address().replaceFirst("::\\d$", "::/64") : entry.user(),
                        Collectors.mapping(
                                entry -> Instant.EPOCH.plusNanos(entry.time()).toString(), Collectors.toList())))
                .entrySet()
                .stream()
                .map(client -> List.of(
                        client.getKey(),
                        Integer.toString(client.getValue().size()),
                        client.getValue().get(0),
                        CollectionUtils.lastElement(client.getValue())))
                .toList();
    }
}
