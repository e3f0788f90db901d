package io.github.headgate.cli;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.config.Outline;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.generation.QuotaChanges;
import io.github.headgate.internal.generation.StartUpLine;
import io.github.headgate.internal.settings.Settings;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Reports the mistakes and warnings that a gateway would at its start.")
final class CheckCommand implements Callable<Integer> {

    private final Terminal terminal;

    @Option(names = "--strict", description = "Fail on warnings too.")
    private boolean strict;

    @Option(
            names = "--previous",
            paramLabel = "FILE",
            description = "What runs now. Warns of quotas that would start afresh. May be repeated.")
    private List<Path> previous = new ArrayList<>();

    @Mixin
    private ProfileOption profiles = new ProfileOption();

    @Parameters(
            paramLabel = "FILE",
            arity = "1..*",
            description = "YAML or properties. A later file overrides an earlier one.")
    private List<Path> files = new ArrayList<>();

    CheckCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        PrintWriter out = terminal.out();
        GatewayConfig config;
        Generation compiled;
        List<String> warnings;
        try {
            config = profiles.read(files, Map.of());
            compiled = config.compile();
            warnings = new ArrayList<>(config.warnings(compiled));
            if (!previous.isEmpty()) {
                Settings before = profiles.read(previous, Map.of()).settings();
                QuotaChanges.requireSameUnits(before.quotas(), config.settings(), store -> Set.of());
                warnings.addAll(QuotaChanges.between(before, config.settings()));
            }
        } catch (InvalidConfigurationException mistakes) {
            out.println(mistakes.getMessage()); // Here the mistakes are the result.
            return HeadgateCommand.FINDINGS;
        }
        Outline.print(config, compiled, out);
        out.println(StartUpLine.of(config.settings(), config.environment()));
        if (!config.leftOut().isEmpty()) {
            out.println("Left out, since only the build or a server has it: " + Phrases.list(config.leftOut()) + ".");
        }
        warnings.forEach(warning -> out.println("Warning: " + warning));
        out.println(
                warnings.isEmpty()
                        ? "No mistakes, and no warnings."
                        : "No mistakes, and " + Phrases.count(warnings.size(), "warning") + ".");
        return strict && !warnings.isEmpty() ? HeadgateCommand.FINDINGS : HeadgateCommand.FINE;
    }
}
