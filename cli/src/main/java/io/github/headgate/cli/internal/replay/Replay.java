package io.github.headgate.cli.internal.replay;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.config.PolicyText;
import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.cli.internal.io.Progress;
import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.log.ExternalSort;
import io.github.headgate.cli.internal.log.Handoff;
import io.github.headgate.cli.internal.log.LogReader;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.settings.Settings;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Reads the logs, puts them in order, and has each request decided. */
public final class Replay {

    private Replay() {}

    /** The reader must keep what {@link LogNeeds} asks for. */
    public static ReplayResult run(
            GatewayConfig config, LogReader reader, List<Path> logs, String defaultHost, Progress progress) {
        Settings settings = config.settings();
        LogCoverage coverage = new LogCoverage(LogNeeds.headers(settings));
        try (ExternalSort sorted = new ExternalSort(Comparator.comparingLong(LogEntry::time))) {
            reader.read(logs, entry -> {
                coverage.note(entry);
                sorted.add(entry);
            });
            OfflineGateway gateway =
                    new OfflineGateway(config, coverage.first(), coverage.namesConsumers(settings), defaultHost);
            Timeline timeline = Timeline.spanning(coverage.first(), coverage.last());
            Tally tally = new Tally(timeline, settings.policySet().reveal());
            progress.begin(done ->
                    "Replayed " + Text.number(done) + " of " + Phrases.count(reader.requests(), "request") + "...");
            try (Handoff<LoggedRequest> requests =
                    new Handoff<>(request -> request.entry().length(), request -> gateway.admit(request, tally))) {
                sorted.forEach(entry -> {
                    tally.total.addRequest(entry.time());
                    Optional.ofNullable(gateway.viewOf(entry)).ifPresent(requests);
                    progress.step();
                });
            }
            gateway.finish();
            List<ReplayResult.OfPolicy> policies = settings.policySet().policies().stream()
                    .map(policy -> tally.resultOf(policy, PolicyText.of(policy), gateway.judges(policy)))
                    .sorted(Comparator.comparingLong(policy -> -policy.counts().refused()))
                    .toList();
            return new ReplayResult(
                    tally.total,
                    reader.skipped(),
                    coverage.first(),
                    coverage.last(),
                    timeline,
                    tally.clients.size(),
                    tally.clientsRefused.size(),
                    tally.waited,
                    policies,
                    config.warnings(config.compile()),
                    new NotJudged(config, coverage, !defaultHost.isEmpty()).after(gateway, tally));
        }
    }
}
