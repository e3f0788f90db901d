package io.github.headgate.autoconfigure;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.internal.generation.Generations;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Every ten seconds, away from the event loops: frees idle keys, and reports rules that are out of room. */
final class IdleKeySweeper implements InitializingBean, DisposableBean, Runnable {

    private static final Log LOG = LogFactory.getLog(IdleKeySweeper.class);
    private static final long PERIOD_SECONDS = 10;

    private final Generations generations;
    private final Scheduler scheduler = Schedulers.newBoundedElastic(1, 1, "headgate-housekeeper", 60, true);
    private Map<String, Long> untrackedBefore = Map.of();

    IdleKeySweeper(Generations generations) {
        this.generations = generations;
    }

    @Override
    public void afterPropertiesSet() {
        scheduler.schedulePeriodically(this, PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public void destroy() {
        scheduler.dispose();
    }

    @Override
    public synchronized void run() {
        generations.sweep();
        Map<String, Long> untracked = new HashMap<>();
        for (ActivePolicy policy : generations.policies()) {
            String name = policy.name();
            long total = policy.keys().untracked();
            long fresh = total - untrackedBefore.getOrDefault(name, 0L);
            if (fresh > 0) {
                LOG.warn("Policy '" + name + "' limited " + fresh
                        + " requests by their address, because a rule is full of"
                        + " keys in debt. If this is not a flood, raise headgate.max-keys or the heap.");
            }
            untracked.put(name, total);
        }
        untrackedBefore = untracked;
    }
}
