package io.github.headgate.cli.internal.suggest;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.config.PolicyText;
import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.cli.internal.io.Progress;
import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.io.UnusableInputException;
import io.github.headgate.cli.internal.log.ExternalSort;
import io.github.headgate.cli.internal.log.LogReader;
import io.github.headgate.cli.internal.replay.LogNeeds;
import io.github.headgate.cli.internal.replay.OfflineGateway;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.internal.endpoint.view.Phrases;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;

/** Works out a value for {@code headgate.limit}, and prints it as YAML with its reasons in comments. */
public final class Suggestion {

    /** A window is offered only if the logs are as long as it, except for the first two. */
    private static final List<Duration> PERIODS =
            List.of(Duration.ofSeconds(1), Duration.ofMinutes(1), Duration.ofHours(1), Duration.ofDays(1));

    private static final Comparator<LogEntry> BY_CLIENT = Comparator.comparing(LogEntry::user)
            .thenComparing(LogEntry::address)
            .thenComparingLong(LogEntry::time);

    private final GatewayConfig config;
    private final BigDecimal share;
    private final LongSummaryStatistics times = new LongSummaryStatistics();

    /** The {@code config} tells who the client of a request is. */
    public Suggestion(GatewayConfig config, BigDecimal share) {
        this.config = config;
        this.share = share;
    }

    /** The reader must keep what {@link LogNeeds} asks for. */
    public void print(LogReader reader, List<Path> logs, Progress progress, PrintWriter out) {
        OfflineGateway gateway = new OfflineGateway(config, 0, true, "");
        try (ExternalSort sorted = new ExternalSort(BY_CLIENT)) {
            reader.read(logs, entry -> {
                RequestView request = gateway.viewOf(entry);
                if (request != null) {
                    times.accept(entry.time());
                    sorted.add(new LogEntry(
                            entry.time(),
                            entry.user().isEmpty() ? request.address() : "",
                            entry.user(),
                            "",
                            "",
                            "",
                            0,
                            List.of()));
                }
            });
            if (times.getCount() == 0) {
                throw new UnusableInputException(
                        "No request in the logs would meet a policy, as none for the actuator does.");
            }
            long span = Math.max(times.getMax() - times.getMin(), PERIODS.get(1).toNanos());
            List<Ladder> ladders = PERIODS.stream()
                    .filter(per -> per.toNanos() <= span)
                    .map(per -> new Ladder(per, times.getCount()))
                    .toList();
            ClientNeeds needs = new ClientNeeds(ladders);
            progress.begin(
                    done -> "Tried " + Text.number(done) + " of " + Phrases.count(times.getCount(), "request") + "...");
            sorted.forEach(entry -> {
                needs.add(entry);
                progress.step();
            });
            print(ladders, needs.groups(), out);
        }
    }

    private void print(List<Ladder> ladders, List<ClientNeeds.Group> groups, PrintWriter out) {
        long clients = groups.stream().mapToLong(group -> group.clients).sum();
        long mayTouch = share.multiply(BigDecimal.valueOf(clients)).longValue();
        WindowChoice choice = new WindowChoice(ladders, groups, mayTouch);
        out.println("# " + Phrases.count(times.getCount(), "request") + " from " + Phrases.count(clients, "client")
                + ", from " + Text.time(times.getMin()) + " to " + Text.time(times.getMax()) + " UTC.");
        out.println(
                "# A share of " + share.movePointRight(2).stripTrailingZeros().toPlainString()
                        + "% allows for refusing requests of " + Phrases.count(mayTouch, "client") + ".");
        printTouched(choice.touched(), clients, out);
        out.println("# The limit has no margin for traffic that the logs did not see. Try it as a dry run first.");
        out.println("headgate:");
        out.println("  limit: " + choice.windows().stream().map(PolicyText::of).toList());
        List<String> proxies = config.settings().client().trustedProxies();
        if (!proxies.isEmpty()) {
            out.println("  client:");
            out.println("    trusted-proxies: "
                    + proxies.stream().map(cidr -> '"' + cidr + '"').toList());
        }
    }

    private static void printTouched(List<ClientNeeds.Group> groups, long clients, PrintWriter out) {
        long touched = groups.stream().mapToLong(group -> group.clients).sum();
        out.println(
                touched == 0
                        ? "# This limit would have touched no client."
                        : "# This limit would have touched " + Phrases.count(touched, "client") + " ("
                                + Text.percent(touched, clients) + "):");
        groups.stream()
                .flatMap(group -> group.named.stream())
                .sorted(Comparator.comparingLong(ClientNeeds.Client::requests)
                        .reversed()
                        .thenComparing(ClientNeeds.Client::name))
                .limit(ClientNeeds.MOST_NAMED)
                .forEach(client -> out.println("#   " + Text.printable(client.name()) + ", which sent "
                        + Phrases.count(client.requests(), "request")));
        if (touched > ClientNeeds.MOST_NAMED) {
            out.println("#   and " + Text.number(touched - ClientNeeds.MOST_NAMED) + " more");
        }
    }
}
