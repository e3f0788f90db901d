package io.github.headgate.cli.internal.replay;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.config.OfflineSettings;
import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaStatistics;
import io.github.headgate.core.internal.usage.LocalUsage;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.rate.Receipt;
import io.github.headgate.internal.generation.RunningConfiguration;
import io.github.headgate.internal.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The gateway's own pipeline, with memory for its only store and a log for its only clock. */
public final class OfflineGateway {

    /** Sweeping visits every key, so it follows the number of requests and not the log's time. */
    private static final int REQUESTS_BETWEEN_SWEEPS = 250_000;

    /** Keys are also swept before a pause can add up to the 18 years at which the limiter's instants become ambiguous. */
    private static final long NANOS_BETWEEN_SWEEPS = Duration.ofDays(365).toNanos();

    private final LogClock clock;
    private final RunningConfiguration running;
    private final LocalUsage usage;
    private final List<String> headers;
    private final List<CompletableFuture<?>> waiting = new ArrayList<>();
    final Router router;
    private long requests;
    private long lastSweep;

    /** The requests whose client has a name and no IP address. */
    long named;

    /** The {@code defaultHost} is for lines that have none, and may be empty. */
    public OfflineGateway(GatewayConfig config, long start, boolean logNamesConsumers, String defaultHost) {
        Settings settings = OfflineSettings.forReplay(config.settings(), logNamesConsumers);
        PolicySet set = settings.properties().policySet();
        clock = new LogClock(start);
        running = config.compile(settings, clock);
        usage = new LocalUsage((claim, period, used, from, to) -> {}, set::maxKeys);
        running.joinPlans(quota -> new ActiveQuota(quota, usage, new QuotaStatistics(), clock, set.reveal()), null);
        headers = LogNeeds.headers(config.settings());
        router = new Router(config, running, defaultHost);
    }

    /** The request as the pipeline would see it; null if no policy can touch it. One thread may call this while another admits. */
    public @Nullable LoggedRequest viewOf(LogEntry entry) {
        LoggedRequest.Routed routed = router.route(entry);
        if (routed == null) {
            return null;
        }
        LoggedRequest request = new LoggedRequest(entry, routed, headers, running.lookup(), clock);
        named += request.hasIpAddress() ? 0 : 1;
        return request;
    }

    /** Takes requests in the order of their times. One that waits for its turn is decided during a later call. */
    void admit(LoggedRequest request, Tally tally) {
        LogEntry entry = request.entry();
        clock.advanceTo(entry.time());
        sweepIfDue();
        Ticket ticket = running.pipeline().admit(request);
        CompletableFuture<?> pending = ticket.pending();
        if (pending == null) {
            conclude(ticket, entry, false, tally);
        } else {
            waiting.add(pending.thenRun(() -> conclude(ticket, entry, true, tally)));
        }
    }

    /** The response is taken to come at once, with the status in the log. */
    private static void conclude(Ticket ticket, LogEntry entry, boolean waited, Tally tally) {
        tally.count(ticket, entry.time(), waited);
        if (ticket.owesCharges()) {
            ticket.settle(new LoggedResponse(entry.status()));
        }
        ticket.close();
    }

    private record LoggedResponse(int status) implements Receipt {

        @Override
        public OptionalLong amountIn(String header) {
            return OptionalLong.empty();
        }
    }

    /** Decides the requests that still wait. */
    void finish() {
        clock.runRemainingTimers();
        forgetDecided();
    }

    /** Joining lets a fault inside the pipeline end the replay, where it would otherwise lose a request in silence. */
    private void forgetDecided() {
        waiting.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
        waiting.removeIf(CompletableFuture::isDone);
    }

    private void sweepIfDue() {
        if (++requests % REQUESTS_BETWEEN_SWEEPS == 0 || clock.read() - lastSweep >= NANOS_BETWEEN_SWEEPS) {
            lastSweep = clock.read();
            running.core().sweep();
            usage.takeUnsaved(Integer.MAX_VALUE);
            usage.sweep(clock.instant().getEpochSecond());
            forgetDecided();
        }
    }

    /** The policies that have served requests without counting them, because they had no room for more keys. */
    List<String> policiesOutOfRoom() {
        return running.core().policies().stream()
                .filter(policy -> policy.budgets().untracked() > 0)
                .map(policy -> policy.policy().name())
                .toList();
    }
}
