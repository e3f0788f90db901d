package io.github.headgate.cli;

import io.github.headgate.cli.internal.config.GatewayConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options that {@code check} and {@code replay} share. */
final class ProfileOption {

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            description = "A Spring profile to make active.")
    private List<String> profiles = new ArrayList<>();

    @Option(
            names = "--service",
            description = "The files are a plain service's, whose controllers may attach policies.")
    private boolean service;

    GatewayConfig read(List<Path> files, Map<String, Object> defaults) {
        return GatewayConfig.read(files, profiles, service, defaults);
    }
}
