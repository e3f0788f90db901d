package io.github.headgate.internal.endpoint.view;

import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.rate.KeyInspector;
import io.github.headgate.core.internal.rate.KeyStanding;
import io.github.headgate.core.internal.table.Gcra;
import java.time.Duration;
import java.util.List;

/**
 * One key as the endpoint shows it. {@code remaining} is the least of its windows.
 *
 * @param limit the name by which {@code reset} knows its rate limit
 * @param unit of its windows and of {@code remaining}
 * @param wouldRefuse the part of {@code refused} that only a dry run would have refused
 */
public record KeyView(
        String key,
        String limit,
        List<String> selectors,
        String unit,
        long requests,
        long refused,
        long wouldRefuse,
        Number remaining,
        long retryAfterSeconds,
        List<WindowView> windows) {

    public record WindowView(Number requests, double perSeconds, Number limit, Number remaining, long fullInSeconds) {}

    public static List<KeyView> all(List<KeyInspector.Report> reports) {
        return reports.stream().map(KeyView::of).toList();
    }

    private static KeyView of(KeyInspector.Report report) {
        KeyStanding standing = report.standing();
        double scale = report.request().scale();
        List<KeyStanding.Balance> balances = standing.windows();
        return new KeyView(
                standing.key(),
                balances.get(0).window().name(),
                standing.selectors().stream().map(Selector::label).toList(),
                report.rule().options().unitName(),
                standing.requests(),
                standing.refused(),
                report.wouldRefuse(),
                balances.get(0)
                        .window()
                        .window()
                        .unit()
                        .shown(balances.stream()
                                .mapToLong(KeyStanding.Balance::remaining)
                                .min()
                                .orElseThrow()),
                Phrases.seconds(Duration.ofNanos(balances.stream()
                        .mapToLong(KeyStanding.Balance::waitNanos)
                        .max()
                        .orElseThrow())),
                balances.stream().map(balance -> window(balance, scale)).toList());
    }

    private static WindowView window(KeyStanding.Balance balance, double scale) {
        Window window = balance.window().window();
        Unit unit = window.unit();
        return new WindowView(
                unit.shown(Gcra.scaled(window.requests(), scale)),
                window.per().toNanos() / 1e9,
                unit.shown(Math.max(1, Gcra.scaled(window.burst(), scale))),
                unit.shown(balance.remaining()),
                Phrases.seconds(Duration.ofNanos(balance.fullInNanos())));
    }
}
