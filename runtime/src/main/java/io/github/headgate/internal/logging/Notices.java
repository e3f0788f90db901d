package io.github.headgate.internal.logging;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The log of the request path. Each topic is logged once a minute at most, and never from the caller's thread. */
public final class Notices {

    private record UndeclaredProxy(String advice, List<String> trusted) {}

    public final RecentRefusals refusals = new RecentRefusals();

    private final LongAdder faults = new LongAdder();
    private final LongAdder proxyRefusals = new LongAdder();
    private final ThrottledLog throttled;
    private volatile @Nullable UndeclaredProxy undeclaredProxy;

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

    /** For a request that was refused by the address of a proxy that is not among the {@code trusted}. */
    public void refusedBehindProxy(RequestView request, List<String> trusted) {
        proxyRefusals.increment();
        String text = "Requests from " + request.address() + " carry forwarded headers, and are refused as those of one"
                + " client. If that is your proxy, add it to headgate.client.trusted-proxies, or write private there."
                + (trusted.isEmpty() ? " If you have no proxy, write none." : "");
        undeclaredProxy = new UndeclaredProxy(text, trusted);
        if (throttled.isDue("undeclared proxy")) {
            ThrottledLog.later(log -> log.warn(text));
        }
    }

    public long proxyRefusals() {
        return proxyRefusals.sum();
    }

    /** What to tell the operator of the latest such refusal; null if there is none since the list was changed. */
    public @Nullable String undeclaredProxy(List<String> trusted) {
        UndeclaredProxy latest = undeclaredProxy;
        return latest != null && latest.trusted.equals(trusted) ? latest.advice : null;
    }

    public void wouldReject(String policy, RequestView request) {
        if (throttled.isDue("dry run " + policy)) {
            String text = "Dry run: policy '" + policy + "' would have refused a request from " + request.address()
                    + " on route '" + request.placement().route() + "'";
            ThrottledLog.later(log -> log.info(text));
        }
    }
}
