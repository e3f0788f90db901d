package io.github.headgate.cli;

import io.github.headgate.cli.internal.config.GatewayConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The option that {@code check} and {@code replay} share. */
final class ProfileOption {

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            description = "A Spring profile to make active.")
    private List<String> profiles = new ArrayList<>();

    GatewayConfig read(List<Path> files, Map<String, Object> defaults) {
        return GatewayConfig.read(files, profiles, defaults);
    }
}
