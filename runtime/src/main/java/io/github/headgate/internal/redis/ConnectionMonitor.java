package io.github.headgate.internal.redis;

import io.github.headgate.internal.fleet.FleetStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** On a thread of its own, connects to Redis, sends heartbeats and probes, reconnects after failures and logs each change. */
final class ConnectionMonitor implements AutoCloseable {

    private static final Log LOG = LogFactory.getLog(RedisStore.class);
    /** One late heartbeat may be a pause of this JVM, so it takes two to give up the connection. */
    private static final int MISSES_TO_DROP = 2;
    /** Makes about one attempt to connect each second. */
    private static final int BEATS_BETWEEN_ATTEMPTS = 3;
    /** An outage within this many beats of a recovery is a relapse. */
    private static final int RELAPSE_BEATS = 120;
    /** The answers in a row that end a relapse, so that a Redis that is barely coping does not flap the store. */
    private static final int BEATS_TO_END_A_RELAPSE = 8;
    /** So many broken connections in a row are replaced at once. Each good beat earns one more. */
    private static final int MOST_REPLACEMENTS = 8;

    private static final int BEATS_BETWEEN_EVICTION_CHECKS = 240;
    private static final Duration MIN_CONNECT_TIMEOUT = Duration.ofSeconds(1);
    private static final long START_STOP_TIMEOUT_SECONDS = 10;

    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, ConnectionMonitor::newThread, new ThreadPoolExecutor.DiscardPolicy());
    private final CountDownLatch firstAttempt = new CountDownLatch(1);
    private final LettuceConnectionFactory application;
    private final RedisLink link;
    private final Sender sender;
    private final FleetHeartbeat heartbeat;
    private final LossCheck losses;
    private final FleetStore.Listener listener;
    private final Queue<RedisConnection> replaced = new ArrayDeque<>();
    private @Nullable RedisConnector connector;
    private @Nullable RedisConnection connection;
    private @Nullable Boolean reportedUp;
    private int misses;
    private int beatsToSkip;
    private int answersWhileDown;
    private int relapseBeatsLeft;
    private int beatsSinceEvictionCheck;
    private int replacementsLeft = MOST_REPLACEMENTS;

    ConnectionMonitor(
            LettuceConnectionFactory application,
            RedisLink link,
            Sender sender,
            FleetHeartbeat heartbeat,
            LossCheck losses,
            FleetStore.Listener listener) {
        this.application = application;
        this.link = link;
        this.sender = sender;
        this.heartbeat = heartbeat;
        this.losses = losses;
        this.listener = listener;
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    /** Not one of Netty's threads, which tools such as BlockHound take for event loops. */
    private static Thread newThread(Runnable task) {
        Thread thread = new Thread(task, "headgate-redis");
        thread.setDaemon(true);
        return thread;
    }

    /** Waits for the first attempt, so that with Redis up no request is decided without it. */
    @SuppressWarnings("FutureReturnValueIgnored") // A beat handles its own failures, and close ends them.
    void start(Duration period) {
        thread.scheduleWithFixedDelay(this::beat, 0, period.toMillis(), TimeUnit.MILLISECONDS);
        try {
            firstAttempt.await(START_STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void beat() {
        if (beatsToSkip > 0) {
            beatsToSkip--;
            return;
        }
        try {
            attempt();
            replacementsLeft = Math.min(MOST_REPLACEMENTS, replacementsLeft + 1);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | RuntimeException | LinkageError failure) {
            // A connection that broke while in use is about to be replaced.
            if (connection == null || !connection.isBroken() || !isUp()) {
                missed(failure);
            }
        } finally {
            firstAttempt.countDown();
        }
    }

    private Duration connectTimeout() {
        return Collections.max(List.of(link.options().timeout(), MIN_CONNECT_TIMEOUT));
    }

    private RedisConnection connect() throws InterruptedException, ExecutionException {
        if (connector == null) {
            connector = new RedisConnector(application, connectTimeout());
        }
        RedisConnection fresh = connector.connect();
        connection = fresh;
        link.timer.await(fresh.connectToMasters(), connectTimeout());
        return fresh;
    }

    private void replaceWhenBroken(RedisConnection used) {
        used.whenBroken(error -> thread.execute(() -> replace(used, error)));
    }

    /** Calls wait for the new connection, so it is no outage unless that cannot be made. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing handles its own failure.
    private void replace(RedisConnection broken, Throwable error) {
        if (!broken.equals(link.breaker.connection())) {
            return;
        } else if (replacementsLeft == 0) {
            beginOutage(error);
            return;
        }
        replacementsLeft--;
        connection = null;
        // On a cluster, its other nodes may still be answering.
        replaced.add(broken);
        thread.schedule(() -> close(replaced.remove()), link.options().timeout().toNanos(), TimeUnit.NANOSECONDS);
        try {
            RedisConnection fresh = reconnect();
            if (broken.isSharded()) {
                fresh.markSharded();
            }
            link.breaker.replace(fresh);
            replaceWhenBroken(fresh);
            LOG.info("The connection to Redis was replaced (" + CircuitBreaker.describe(error) + ")");
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | RuntimeException | LinkageError failure) {
            beginOutage(failure);
        }
    }

    /** The new connection may be closed too, as when the nodes of a cluster drop their clients one after another. */
    private RedisConnection reconnect() throws InterruptedException, ExecutionException {
        long deadline = System.nanoTime() + link.options().timeout().toNanos();
        while (true) {
            try {
                return connect();
            } catch (ExecutionException | RuntimeException failure) {
                if (replacementsLeft == 0
                        || System.nanoTime() - deadline >= 0
                        || !Failure.of(failure).needsNewConnection()) {
                    throw failure;
                }
                replacementsLeft--;
                drop();
            }
        }
    }

    private void attempt() throws InterruptedException, ExecutionException {
        Duration timeout = link.options().timeout();
        Duration connectTimeout = connectTimeout();
        boolean up = isUp();
        RedisConnection connection = this.connection;
        if (connection == null) {
            connection = connect();
            heartbeat.beat(connection, connectTimeout, listener); // The first call loads classes and scripts.
            timeout = reportedUp == null ? connectTimeout : timeout;
        } else if (!up) {
            reportDown();
        }
        heartbeat.beat(connection, timeout, listener);
        if (losses.restoreIfLost(connection, timeout)) {
            // As long as after a relapse, so that the others restore what they know before this one adds to it.
            relapseBeatsLeft = RELAPSE_BEATS;
            answersWhileDown = 0;
            return;
        }
        boolean mayRecover = !up && (relapseBeatsLeft == 0 || ++answersWhileDown >= BEATS_TO_END_A_RELAPSE);
        if (mayRecover || (up && link.probe.hasFailures())) {
            link.probe.run(connection, timeout);
        }
        if (up || mayRecover) {
            // Not for a heartbeat alone: a probe that keeps failing may need a new connection, to a new master.
            misses = 0;
        }
        if (up) {
            relapseBeatsLeft = Math.max(0, relapseBeatsLeft - 1);
        } else if (mayRecover) {
            relapseBeatsLeft = reportedUp == null ? 0 : RELAPSE_BEATS;
            answersWhileDown = 0;
            link.breaker.close(connection);
            replaceWhenBroken(connection);
            reportUp();
            listener.onRecovery();
        }
        if (mayRecover || (up && ++beatsSinceEvictionCheck >= BEATS_BETWEEN_EVICTION_CHECKS)) {
            beatsSinceEvictionCheck = 0;
            link.eviction.check(connection, link.timer, timeout);
        }
    }

    private boolean isUp() {
        return link.breaker.connection() != null;
    }

    private void missed(Throwable failure) {
        answersWhileDown = 0;
        if (connection == null || ++misses >= MISSES_TO_DROP) {
            beginOutage(failure);
        } else if (!isUp()) {
            link.breaker.open(failure);
            reportDown();
        }
    }

    /** Gives up the connection, and waits before the next attempt. */
    private void beginOutage(Throwable failure) {
        link.breaker.open(failure);
        reportDown();
        sender.awaitAnswers(); // Closing would leave in doubt what Redis is about to refuse.
        drop();
        beatsToSkip = BEATS_BETWEEN_ATTEMPTS;
    }

    private void reportUp() {
        if (!Boolean.TRUE.equals(reportedUp)) {
            reportedUp = true;
            LOG.info("Redis is reachable: quotas are shared by " + heartbeat.instances() + " instance(s)");
        }
    }

    private void reportDown() {
        heartbeat.outageBegan();
        if (!Boolean.FALSE.equals(reportedUp)) {
            reportedUp = false;
            LOG.warn("Redis is unreachable (" + link.breaker.problem() + "). Until it is back, "
                    + switch (link.options().onFailure()) {
                        case LOCAL -> "this instance gives 1/" + heartbeat.instances() + " of each shared quota";
                        case ALLOW -> "shared quotas are not enforced";
                        case DENY -> "requests that need it are refused";
                    });
        }
    }

    private void drop() {
        RedisConnection dropped = connection;
        connection = null;
        misses = 0;
        if (dropped != null) {
            close(dropped);
        }
    }

    private static void close(RedisConnection failed) {
        try {
            failed.close();
        } catch (RuntimeException e) {
            LOG.debug("A failed connection did not close cleanly", e);
        }
    }

    @Override
    public void close() {
        thread.execute(() -> {
            drop();
            replaced.forEach(ConnectionMonitor::close);
            if (connector != null) {
                connector.close();
            }
        });
        thread.shutdown();
        try {
            thread.awaitTermination(START_STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
