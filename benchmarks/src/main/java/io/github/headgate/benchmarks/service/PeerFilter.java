package io.github.headgate.benchmarks.service;

import com.alibaba.csp.sentinel.SphO;
import com.alibaba.csp.sentinel.slots.block.RuleConstant;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.AIMDLimit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.core.env.Environment;

/**
 * Puts another library's limiter before every handler, where it refuses most cheaply. The property {@code peer} names it. The
 * fixed ones are told what the service can take, in {@code peer-concurrency} and {@code peer-rate}.
 */
@ConditionalOnProperty("peer")
final class PeerFilter implements Filter {

    /** Three quarters of the callers' patience. */
    private static final Duration WAIT = Duration.ofMillis(1500);

    /** Gives what to run at the end, or nothing if the request is refused. */
    private final Supplier<Optional<Runnable>> acquire;

    PeerFilter(Environment environment) {
        int concurrency = environment.getRequiredProperty("peer-concurrency", Integer.class);
        double rate = environment.getRequiredProperty("peer-rate", Double.class);
        acquire = switch (environment.getRequiredProperty("peer")) {
            case "bulkhead" -> bulkhead(concurrency, Duration.ZERO);
            case "bulkhead-waiting" -> bulkhead(concurrency, WAIT);
            case "sentinel" -> sentinel(rate, RuleConstant.CONTROL_BEHAVIOR_DEFAULT);
            case "sentinel-pacing" -> sentinel(rate, RuleConstant.CONTROL_BEHAVIOR_RATE_LIMITER);
            case "netflix-aimd" ->
                netflix(AIMDLimit.newBuilder()
                        .minLimit(1)
                        .timeout(1, TimeUnit.SECONDS)
                        .build());
            case "netflix-gradient2" ->
                netflix(Gradient2Limit.newBuilder().minLimit(1).build());
            case "netflix-vegas" -> netflix(VegasLimit.newDefault());
            default -> throw new IllegalArgumentException("No such peer");
        };
    }

    private static Supplier<Optional<Runnable>> bulkhead(int concurrency, Duration wait) {
        Bulkhead bulkhead = Bulkhead.of(
                "service",
                BulkheadConfig.custom()
                        .maxConcurrentCalls(concurrency)
                        .maxWaitDuration(wait)
                        .build());
        return () -> bulkhead.tryAcquirePermission() ? Optional.of(bulkhead::onComplete) : Optional.empty();
    }

    private static Supplier<Optional<Runnable>> sentinel(double rate, int behaviour) {
        FlowRuleManager.loadRules(List.of(new FlowRule("service")
                .setCount(rate)
                .setControlBehavior(behaviour)
                .setMaxQueueingTimeMs((int) WAIT.toMillis())));
        return () -> SphO.entry("service") ? Optional.of(SphO::exit) : Optional.empty();
    }

    private static Supplier<Optional<Runnable>> netflix(Limit limit) {
        SimpleLimiter<Void> limiter = SimpleLimiter.newBuilder().limit(limit).build();
        return () -> limiter.acquire(null).map(listener -> listener::onSuccess);
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        // The warm-up's quick calls would mislead the adaptive ones.
        boolean warmUp = ((HttpServletRequest) request).getRequestURI().equals("/api");
        Optional<Runnable> release = warmUp ? Optional.of(() -> {}) : acquire.get();
        if (release.isEmpty()) {
            ((HttpServletResponse) response).setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
            return;
        }
        try {
            chain.doFilter(request, response);
        } finally {
            release.get().run();
        }
    }
}
