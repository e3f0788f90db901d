package io.github.headgate.actuate;

import io.github.headgate.core.internal.quota.ConsumerSettings;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.KeyStanding;
import java.time.Duration;
import java.util.List;

/** One key as the endpoint shows it. {@code remaining} is the least of its windows. */
record KeyView(
        String key,
        List<String> selectors,
        long requests,
        long refused,
        long remaining,
        long retryAfterSeconds,
        List<WindowView> windows) {

    record WindowView(long requests, double perSeconds, long limit, long remaining, long fullInSeconds) {}

    static List<KeyView> all(List<KeyStanding> standings) {
        return standings.stream().map(standing -> of(standing, 1)).toList();
    }

    /** With the windows as the caller's {@code scale} makes them. */
    static List<KeyView> all(List<KeyStanding> standings, Caller caller) {
        return standings.stream()
                .map(standing -> of(
                        standing,
                        ConsumerSettings.of(caller, standing.selectors()).scale()))
                .toList();
    }

    private static KeyView of(KeyStanding standing, double scale) {
        List<KeyStanding.Balance> balances = standing.windows();
        return new KeyView(
                standing.key(),
                standing.selectors().stream().map(ExtendedSelectors::label).toList(),
                standing.requests(),
                standing.refused(),
                balances.stream()
                        .mapToLong(KeyStanding.Balance::remaining)
                        .min()
                        .orElseThrow(),
                PolicyView.seconds(Duration.ofNanos(balances.stream()
                        .mapToLong(KeyStanding.Balance::waitNanos)
                        .max()
                        .orElseThrow())),
                balances.stream().map(balance -> window(balance, scale)).toList());
    }

    private static WindowView window(KeyStanding.Balance balance, double scale) {
        Window window = balance.quota().window();
        return new WindowView(
                Gcra.scaled(window.requests(), scale),
                window.per().toNanos() / 1e9,
                Math.max(1, Gcra.scaled(window.burst(), scale)),
                balance.remaining(),
                PolicyView.seconds(Duration.ofNanos(balance.fullInNanos())));
    }
}
