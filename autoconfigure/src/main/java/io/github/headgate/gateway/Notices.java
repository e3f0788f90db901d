package io.github.headgate.gateway;

import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.policy.Ticker;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The log of the request path. Each topic is logged once a minute at most, and never from the caller's thread. */
public final class Notices {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(60);

    /** Topics come from the configuration, so only reloads can add more. */
    private static final int MAX_TOPICS = 20_000;

    private final Map<String, AtomicLong> quietUntil = new ConcurrentHashMap<>();
    private final LongAdder faults = new LongAdder();
    private final Ticker ticker;

    public Notices(Ticker ticker) {
        this.ticker = ticker;
    }

    /** How often an exception inside Headgate was passed over. */
    public long faults() {
        return faults.sum();
    }

    void fault(Throwable fault) {
        faults.increment();
        if (mayLog("fault")) {
            later(() -> LOG.error(
                    "Headgate failed, and let the request go on without it (" + faults.sum() + " so far)", fault));
        }
    }

    /** The message of such a failure may quote a credential, so it is left to the debug level. */
    public void beanFailed(String bean, Throwable failure) {
        if (mayLog("bean " + bean)) {
            later(() -> {
                LOG.warn(
                        bean + " failed with " + failure.getClass().getName() + ", and the request went on without it");
                LOG.debug(bean + " failed", failure);
            });
        }
    }

    void untrustedProxy(RequestView request) {
        if (mayLog("untrusted proxy")) {
            String text = "Requests carry forwarded headers, but headgate.client.trusted-proxies is empty, so all"
                    + " clients behind " + request.address()
                    + " share its address. If that is your proxy, list it there.";
            later(() -> LOG.warn(text));
        }
    }

    void wouldReject(String policy, RequestView request) {
        if (mayLog("dry run " + policy)) {
            String text = "Dry run: policy '" + policy + "' would have refused a request from " + request.address()
                    + " on route '" + request.placement().route() + "'";
            later(() -> LOG.info(text));
        }
    }

    private boolean mayLog(String topic) {
        long now = ticker.read();
        AtomicLong until = quietUntil.get(topic);
        if (until == null) {
            if (quietUntil.size() >= MAX_TOPICS) {
                quietUntil.clear();
            }
            return quietUntil.putIfAbsent(topic, new AtomicLong(now + QUIET_NANOS)) == null;
        }
        long end = until.get();
        return now - end >= 0 && until.compareAndSet(end, now + QUIET_NANOS);
    }

    private static void later(Runnable logging) {
        Mono.fromRunnable(logging)
                .subscribeOn(Schedulers.boundedElastic())
                .onErrorComplete()
                .subscribe();
    }
}
