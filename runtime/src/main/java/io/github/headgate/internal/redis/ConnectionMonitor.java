package io.github.headgate.internal.redis;

import io.github.headgate.internal.fleet.FleetStore;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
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

    private static final Duration MIN_CONNECT_TIMEOUT = Duration.ofSeconds(1);
    private static final long START_STOP_TIMEOUT_SECONDS = 10;

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(ConnectionMonitor::newThread);
    private final CountDownLatch firstAttempt = new CountDownLatch(1);
    private final LettuceConnectionFactory application;
    private final RedisLink link;
    private final Sender sender;
    private final FleetHeartbeat heartbeat;
    private final FleetStore.Listener listener;
    private @Nullable RedisConnector connector;
    private @Nullable RedisConnection connection;
    private @Nullable Boolean reportedUp;
    private int misses;
    private int beatsToSkip;
    private int answersWhileDown;
    private int relapseBeatsLeft;

    ConnectionMonitor(
            LettuceConnectionFactory application,
            RedisLink link,
            Sender sender,
            FleetHeartbeat heartbeat,
            FleetStore.Listener listener) {
        this.application = application;
        this.link = link;
        this.sender = sender;
        this.heartbeat = heartbeat;
        this.listener = listener;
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
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | RuntimeException | LinkageError failure) {
            missed(failure);
        } finally {
            firstAttempt.countDown();
        }
    }

    private void attempt() throws InterruptedException, ExecutionException {
        Duration timeout = link.options().timeout();
        Duration connectTimeout = Collections.max(List.of(timeout, MIN_CONNECT_TIMEOUT));
        boolean up = isUp();
        if (connection == null) {
            if (connector == null) {
                connector = new RedisConnector(application, connectTimeout);
            }
            connection = connector.connect();
            // Lettuce connects to a cluster's master on first use, and rejects commands for it until then.
            link.timer.await(connection.pingMasters(), connectTimeout);
            heartbeat.beat(connection, connectTimeout, listener); // The first call loads classes and scripts.
            timeout = reportedUp == null ? connectTimeout : timeout;
        } else if (!up) {
            reportDown();
        }
        heartbeat.beat(connection, timeout, listener);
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
            reportUp();
            listener.onRecovery();
        }
    }

    private boolean isUp() {
        return link.breaker.connection() != null;
    }

    private void missed(Throwable failure) {
        answersWhileDown = 0;
        if (connection == null || ++misses >= MISSES_TO_DROP || !isUp()) {
            link.breaker.open(failure);
            reportDown();
        }
        if (connection == null || misses >= MISSES_TO_DROP) {
            sender.awaitAnswers(); // Closing would leave in doubt what Redis is about to refuse.
            drop();
            beatsToSkip = BEATS_BETWEEN_ATTEMPTS;
        }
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
        try {
            if (dropped != null) {
                dropped.close();
            }
        } catch (RuntimeException e) {
            LOG.debug("A failed connection did not close cleanly", e);
        }
    }

    @Override
    public void close() {
        thread.execute(() -> {
            drop();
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
