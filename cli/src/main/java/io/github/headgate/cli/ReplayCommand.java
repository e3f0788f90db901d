package io.github.headgate.cli;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.replay.Replay;
import io.github.headgate.cli.internal.replay.ReplayResult;
import io.github.headgate.cli.internal.report.HtmlReport;
import io.github.headgate.cli.internal.report.JsonReport;
import io.github.headgate.cli.internal.report.TextReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "replay", description = "Tells which requests of the logs the policies would have refused.")
final class ReplayCommand implements Callable<Integer> {

    private final Terminal terminal;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            required = true,
            description = "YAML or properties. A later file overrides an earlier one.")
    private List<Path> files = new ArrayList<>();

    @Mixin
    private ProfileOption profiles = new ProfileOption();

    @Option(names = "--json", description = "Print the result as JSON.")
    private boolean json;

    @Option(names = "--html", paramLabel = "REPORT", description = "Also write a page with plots to this file.")
    private @Nullable Path html;

    @Option(names = "--host", paramLabel = "HOST", description = "The host of requests whose line has none.")
    private String host = "";

    @Mixin
    private LogArguments logs = new LogArguments();

    ReplayCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        // A log has the addresses, wherever the replay happens to run.
        GatewayConfig config = profiles.read(files, Map.of("headgate.client.trusted-proxies", "none"));
        if (html != null) {
            HtmlReport.checkTarget(html);
        }
        ReplayResult result =
                Replay.run(config, logs.readerFor(config, terminal), logs.files, host, terminal.progress());
        if (json) {
            JsonReport.print(result, terminal.out());
        } else {
            TextReport.print(result, terminal.out());
        }
        if (html != null) {
            HtmlReport.write(result, html);
        }
        return HeadgateCommand.FINE;
    }
}
