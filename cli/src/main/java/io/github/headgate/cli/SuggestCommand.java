package io.github.headgate.cli;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.io.UnusableInputException;
import io.github.headgate.cli.internal.suggest.Suggestion;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "suggest",
        description = "Prints YAML for a limit that would have touched only a small share of the clients.")
final class SuggestCommand implements Callable<Integer> {

    private static final Pattern SHARE =
            Pattern.compile("(\\d{1,9}(?:\\.\\d{1,12})?|\\.\\d{1,12})\\s*(?:(%)|/\\s*([1-9]\\d{0,11}))?");

    private final Terminal terminal;

    @Option(
            names = "--share",
            paramLabel = "SHARE",
            description = "The most clients to touch, such as 1%%, 0.01 or 1/100. Default: 0.1%%.")
    private String share = "0.1%";

    @Option(
            names = "--trusted-proxies",
            paramLabel = "CIDR",
            split = ",",
            description = "Take the client of a request from these addresses from X-Forwarded-For.")
    private List<String> proxies = new ArrayList<>();

    @Mixin
    private LogArguments logs = new LogArguments();

    SuggestCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        GatewayConfig config;
        try {
            config = GatewayConfig.of(
                    proxies.isEmpty()
                            ? Map.of()
                            : Map.of("headgate.client.trusted-proxies", String.join(",", proxies)));
        } catch (InvalidConfigurationException invalid) {
            throw new UnusableInputException(
                    "--trusted-proxies: " + invalid.mistakes().get(0).fix());
        }
        new Suggestion(config, share())
                .print(logs.readerFor(config, terminal), logs.files, terminal.progress(), terminal.out());
        return HeadgateCommand.FINE;
    }

    private BigDecimal share() {
        Matcher parts = SHARE.matcher(share.strip());
        if (parts.matches()) {
            String whole = parts.group(2) != null ? "100" : Objects.requireNonNullElse(parts.group(3), "1");
            BigDecimal value = new BigDecimal(parts.group(1))
                    .divide(new BigDecimal(whole), new MathContext(12, RoundingMode.DOWN));
            if (value.compareTo(BigDecimal.ONE) < 0) {
                return value;
            }
        }
        throw new UnusableInputException(
                "--share is '" + share + "'. Write a share below the whole, such as 1%, 0.01 or 1/100.");
    }
}
