package io.github.headgate.internal.endpoint.history;

import io.github.headgate.internal.endpoint.view.GatewayOverview;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Looks at the gateway once a second, on a thread of its own, and keeps what the dashboard shows. */
public final class Recorder implements AutoCloseable {

    /** The gateway at the last look. */
    public record Look(GatewayOverview gateway, Map<String, RecentTraffic.Change> traffic, List<Attention> attention) {}

    private static final int RECENT_LOOKS = 10;

    public final ChangeLog changes;
    public final MetricsHistory history = new MetricsHistory();

    private final Generations generations;
    private final Notices notices;
    private final Clock clock;
    private final RecentTraffic traffic = new RecentTraffic();
    private final Scheduler thread = Schedulers.newBoundedElastic(1, 1, "headgate-history", 60, true);
    private volatile @Nullable Look latest;

    /** For so many more looks, a request that a ban has refused is recent. */
    private int banIsRecentFor;

    public Recorder(Generations generations, Notices notices, Clock clock) {
        this.generations = generations;
        this.notices = notices;
        this.clock = clock;
        this.changes = new ChangeLog(clock);
    }

    public void start() {
        thread.schedulePeriodically(this::look, 0, 1, TimeUnit.SECONDS);
    }

    public Look latest() {
        Look known = latest;
        return known != null ? known : look();
    }

    private synchronized Look look() {
        GatewayOverview now = GatewayOverview.of(generations, notices);
        long nanos = thread.now(TimeUnit.NANOSECONDS);
        history.observe(now.policies(), clock.millis(), nanos);
        changes.observe(now);
        Map<String, RecentTraffic.Change> recent = traffic.observe(generations.policies(), nanos);
        Look before = latest;
        banIsRecentFor = now.banned() > (before == null ? 0 : before.gateway.banned())
                ? RECENT_LOOKS
                : Math.max(0, banIsRecentFor - 1);
        Look look =
                new Look(now, recent, new AttentionFinder(generations, notices).find(now, recent, banIsRecentFor > 0));
        latest = look;
        return look;
    }

    @Override
    public void close() {
        thread.dispose();
    }
}
