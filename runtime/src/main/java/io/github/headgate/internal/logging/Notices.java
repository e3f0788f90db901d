package io.github.headgate.internal.logging;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.policy.Ticker;
import java.util.concurrent.atomic.LongAdder;

/** The log of the request path. Each topic is logged once a minute at most, and never from the caller's thread. */
public final class Notices {

    private final LongAdder faults = new LongAdder();
    private final ThrottledLog throttled;

    public Notices(Ticker ticker) {
        this.throttled = new ThrottledLog(ticker);
    }

    /** How often an exception inside Headgate was passed over. */
    public long faults() {
        return faults.sum();
    }

    public void fault(Throwable fault) {
        faults.increment();
        if (throttled.isDue("fault")) {
            ThrottledLog.later(log -> log.error(
                    "Headgate failed, and let the request go on without it (" + faults.sum() + " so far)", fault));
        }
    }

    /** The message of such a failure may quote a credential, so it is left to the debug level. */
    public void beanFailed(String bean, Throwable failure) {
        if (throttled.isDue("bean " + bean)) {
            ThrottledLog.later(log -> {
                log.warn(
                        bean + " failed with " + failure.getClass().getName() + ", and the request went on without it");
                log.debug(bean + " failed", failure);
            });
        }
    }

    public void untrustedProxy(RequestView request) {
        if (throttled.isDue("untrusted proxy")) {
            String text = "Requests carry forwarded headers, but headgate.client.trusted-proxies is empty, so all"
                    + " clients behind " + request.address()
                    + " share its address. If that is your proxy, list it there.";
            ThrottledLog.later(log -> log.warn(text));
        }
    }

    public void wouldReject(String policy, RequestView request) {
        if (throttled.isDue("dry run " + policy)) {
            String text = "Dry run: policy '" + policy + "' would have refused a request from " + request.address()
                    + " on route '" + request.placement().route() + "'";
            ThrottledLog.later(log -> log.info(text));
        }
    }
}
