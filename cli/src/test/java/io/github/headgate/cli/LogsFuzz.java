package io.github.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.format.LineParser;
import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.cli.internal.format.LogOptions;
import io.github.headgate.cli.internal.format.UnreadableLineException;
import io.github.headgate.cli.internal.io.Progress;
import io.github.headgate.cli.internal.io.UnusableInputException;
import io.github.headgate.cli.internal.log.LogReader;
import io.github.headgate.cli.internal.replay.LogNeeds;
import io.github.headgate.cli.internal.replay.OfflineGateway;
import io.github.headgate.cli.internal.replay.Replay;
import io.github.headgate.cli.internal.replay.ReplayResult;
import io.github.headgate.cli.internal.report.TextReport;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.testing.Programs;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Lets Jazzer search for a log that breaks the reader or the routing of its requests. */
class LogsFuzz {

    private static final GatewayConfig CONFIG =
            GatewayConfig.read(List.of(Programs.scratchFile("fuzz.yml", """
            spring.cloud.gateway.server.webflux.routes: [{id: a, uri: "http://a", predicates: ["Path=/{p}/**", "Host={h}.**"]}]
            headgate:
              client.trusted-proxies: [192.0.2.0/24]
              listeners.l.hosts: [example.com]
              global-policies: [p]
              policies.p:
                unless: {paths: [/a/**], cidrs: [10.0.0.0/8]}
                rate-limits: [{selectors: [consumer, "query:a", "cookie:c", "header:User-Agent", "path-variable:p"], windows: [1/1m]}]
            """)), List.of(), false, Map.of());

    private static final Policy POLICY =
            CONFIG.settings().policySet().policies().get(0);
    private static final OfflineGateway GATEWAY = new OfflineGateway(CONFIG, 0, true, "");
    private static final LogOptions OPTIONS =
            new LogOptions(Map.of(), ZoneOffset.UTC, null, LogNeeds.headers(CONFIG.settings()), true);

    static Stream<String> seeds() {
        return LogFormatsTest.logs()
                .map(log -> log.get()[0] + (log.get()[1] + "\n").repeat(2))
                .flatMap(log -> Stream.of(log, "%-1024s".formatted(log)));
    }

    @MethodSource("seeds")
    @FuzzTest
    void noLogBreaksTheReader(@NotNull String text) {
        LineParser parser = new LineParser(OPTIONS);
        text.lines().forEach(line -> assertParsedOrUnreadable(parser, line));
        if (text.length() % 128 == 0) { // A whole replay takes a thousand times as long.
            assertReplayedOrRefused(text);
        }
    }

    private static void assertParsedOrUnreadable(LineParser parser, String line) {
        try {
            LogEntry entry = parser.parse(line);
            RequestView request = entry == null ? null : GATEWAY.viewOf(entry);
            if (request != null) {
                assertThat(entry.toString()).doesNotContain("\n");
                assertThat(QuotaKey.of(POLICY.rateLimits().get(0).selectors(), request, Set.of())
                                .id())
                        .isNotEmpty();
                assertThat(((HttpRequestView) request).meetsConditionsOf(POLICY.name()))
                        .isNotNull();
            }
        } catch (UnreadableLineException unreadable) {
            assertThat(unreadable.getMessage()).doesNotContainPattern("\\p{Cc}");
        }
    }

    private static void assertReplayedOrRefused(String text) {
        StringWriter shown = new StringWriter();
        PrintWriter out = new PrintWriter(shown);
        Progress progress = new Progress(out, () -> 0);

        try {
            LogReader reader = new LogReader(
                    OPTIONS, new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)), out, progress);
            ReplayResult result = Replay.run(CONFIG, reader, List.of(Path.of("-")), "", progress);
            assertThat(result.total().requests() + result.skipped())
                    .isBetween(1L, text.lines().count());
            TextReport.print(result, out);
        } catch (UnusableInputException refused) {
            out.print(refused.getMessage());
        }
        assertThat(shown.toString().replace(System.lineSeparator(), ""))
                .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}]");
    }
}
