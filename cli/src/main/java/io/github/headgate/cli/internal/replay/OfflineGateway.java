package io.github.headgate.cli.internal.replay;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.usage.LocalUsage;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The gateway's own engine, with memory for its only store and a log for its only clock. */
public final class OfflineGateway {

    /** Sweeping visits every key, so it follows the number of requests and not the log's time. */
    private static final int REQUESTS_BETWEEN_SWEEPS = 250_000;

    /** Keys are also swept before a pause can add up to the 18 years at which the limiter's instants become ambiguous. */
    private static final long NANOS_BETWEEN_SWEEPS = Duration.ofDays(365).toNanos();

    private final LogClock clock;
    private final Generation running;

    private final List<String> headers;
    private final List<CompletableFuture<?>> waiting = new ArrayList<>();
    final Router router;
    private long requests;
    private long lastSweep;

    /** The requests whose client has a name and no IP address. */
    long named;

    /** The {@code defaultHost} is for lines that have none, and may be empty. */
    public OfflineGateway(GatewayConfig config, long start, boolean logNamesConsumers, String defaultHost) {
        Settings settings = config.settings().withEachPolicy(policy -> policy.withoutUpstream(logNamesConsumers));

        clock = new LogClock(start);
        running = config.compile(settings, clock, clock, fault -> waiting.add(CompletableFuture.failedFuture(fault)));
        headers = LogNeeds.headers(config.settings());
        router = new Router(config, running, defaultHost);
    }

    /** The request as the engine would see it; null if no policy can touch it. One thread may call this while another admits. */
    public @Nullable LoggedRequest viewOf(LogEntry entry) {
        LoggedRequest.Routed routed = router.route(entry);
        if (routed == null) {
            return null;
        }
        LoggedRequest request = new LoggedRequest(entry, routed, headers, running, clock);
        named += request.hasIpAddress() ? 0 : 1;
        return request;
    }

    /** Takes requests in the order of their times. One that waits for its turn is decided during a later call. */
    void admit(LoggedRequest request, Tally tally) {
        LogEntry entry = request.entry();
        clock.advanceTo(entry.time());
        sweepIfDue();
        Ticket ticket = running.engine().admit(request);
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
        if (ticket.isAdmitted() && ticket.duties().end()) {
            Receipt receipt = entry::status;
            ticket.watch(receipt);
            if (hasUpstream(ticket.request().placement()) || receipt.isServedLocally()) {
                ticket.onServed();
            }
            ticket.end();
        }
    }

    private static boolean hasUpstream(Placement placement) {
        return !placement.service().isEmpty() || placement.route().equals(Router.ANY_ROUTE);
    }

    /** Decides the requests that still wait. */
    void finish() {
        clock.runRemainingTimers();
        forgetDecided();
    }

    /** Joining lets a fault inside the engine end the replay, where it would otherwise lose a request in silence. */
    private void forgetDecided() {
        waiting.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
        waiting.removeIf(CompletableFuture::isDone);
    }

    private void sweepIfDue() {
        if (++requests % REQUESTS_BETWEEN_SWEEPS == 0 || clock.read() - lastSweep >= NANOS_BETWEEN_SWEEPS) {
            lastSweep = clock.read();
            running.engine().sweep();
            LocalUsage usage = running.engine().state().localUsage();
            usage.markSaved(usage.oldestUnsaved(Integer.MAX_VALUE));
            usage.sweep(clock.instant().getEpochSecond());
            forgetDecided();
        }
    }

    /** Whether any of the policy's limits is left in. */
    boolean judges(Policy policy) {
        Policy kept = running.engine().policy(policy.name()).orElseThrow().options();
        return kept.requireConsumer() || kept.keyedLimits().findAny().isPresent();
    }

    /** The policies that have limited requests by their address, because they had no room for more keys. */
    List<String> policiesOutOfRoom() {
        return running.engine().policies().stream()
                .filter(policy -> policy.keys().untracked() > 0
                        || policy.quotas().stream()
                                .anyMatch(quota -> quota.statistics().untracked.sum() > 0))
                .map(ActivePolicy::name)
                .toList();
    }
}
