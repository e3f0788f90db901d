package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.override.Fleet;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.OverrideTable;
import io.github.headgate.internal.fleet.MemberReports;
import io.github.headgate.internal.fleet.OverrideReplica;
import java.lang.reflect.Member;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** On a thread of its own, exchanges overrides and figures with the other instances while Redis is reachable. */
final class RedisFleet implements Fleet, AutoCloseable {

    private static final Log LOG = LogFactory.getLog(RedisStore.class);
    private static final LuaScript OVERRIDES = LuaScript.load("overrides.lua");
    private static final LuaScript MEMBERS = LuaScript.load("members.lua");
    private static final long OVERRIDES_MILLIS = 250;
    private static final long MEMBERS_MILLIS = 1000;
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    /** By then an outage has been noticed and logged, if that is the cause. */
    private static final int FAILURES_TO_WARN = 4;

    private final RedisLink link;
    private final MemberReports reports = new MemberReports();
    private volatile @Nullable Scheduler thread;
    private volatile @Nullable OverrideReplica replica;
    private volatile @Nullable String problem;

    /** The connection of the last exchange; null if that failed. Guarded by this object's monitor. */
    private @Nullable RedisConnection lastConnection;

    private int failuresInARow;

    RedisFleet(RedisLink link) {
        this.link = link;
    }

    @Override
    public void join(OverrideTable overrides, Supplier<Self> self) {
        if (replica == null) {
            OverrideReplica joined = new OverrideReplica(overrides);
            replica = joined;
            refresh();
            Scheduler started = Schedulers.newBoundedElastic(1, 2, "headgate-fleet", 60, true);
            thread = started;
            started.schedulePeriodically(this::refresh, OVERRIDES_MILLIS, OVERRIDES_MILLIS, TimeUnit.MILLISECONDS);
            started.schedulePeriodically(
                    () -> {
                        joined.prune();
                        report(self.get(), started.now(TimeUnit.NANOSECONDS));
                    },
                    OVERRIDES_MILLIS,
                    MEMBERS_MILLIS,
                    TimeUnit.MILLISECONDS);
        }
    }

    @Override
    public synchronized void refresh() {
        OverrideReplica joined = Objects.requireNonNull(replica);
        RedisConnection connection = link.breaker.connection();
        RedisConnection before = lastConnection;
        lastConnection = null;
        if (connection == null) {
            failuresInARow = 0;
            return;
        }
        try {
            if (!connection.equals(before)) {
                joined.startOver();
            }
            joined.exchange(arguments -> run(connection, OVERRIDES, "log", arguments));
            lastConnection = connection;
            problem = null;
            failuresInARow = 0;
        } catch (RuntimeException failure) {
            String cause = NestedExceptionUtils.getMostSpecificCause(failure).toString();
            if (++failuresInARow == FAILURES_TO_WARN && link.breaker.connection() != null) {
                LOG.warn("Overrides cannot be exchanged with the other instances (" + cause
                        + "). Those known here stay in force.");
            }
            problem = cause;
        }
    }

    private void report(Self self, long nanos) {
        RedisConnection connection = link.breaker.connection();
        try {
            if (connection != null) {
                reports.exchange(arguments -> run(connection, MEMBERS, "members", arguments), self, nanos);
            }
        } catch (RuntimeException failure) {
            LOG.debug("The instances' figures could not be exchanged", failure);
        }
    }

    private List<String> run(RedisConnection connection, LuaScript script, String key, List<String> arguments) {
        return link.runInBackground(connection, script, List.of(link.names().overrides(key)), arguments, PATIENCE);
    }

    @Override
    public boolean share(OperatorOverride override) {
        Objects.requireNonNull(replica).add(override);
        refresh();
        return !isUnshared(override.id());
    }

    @Override
    public boolean isUnshared(OperatorOverride.Id id) {
        return Objects.requireNonNull(replica).isUnshared(id);
    }

    @Override
    public String ownId() {
        return reports.ownId;
    }

    @Override
    public List<Member> members() {
        return link.breaker.connection() == null ? List.of() : reports.members();
    }

    @Override
    public @Nullable String problem() {
        return link.breaker.connection() == null ? null : problem;
    }

    @Override
    public void close() {
        Scheduler running = thread;
        if (running != null) {
            running.dispose();
        }
    }
}
