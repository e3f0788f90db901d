package io.github.headgate.actuate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.gateway.Generations;
import io.github.headgate.gateway.Notices;
import io.github.headgate.internal.usage.UsageCsv;
import java.security.Principal;
import java.time.Clock;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.lang.Nullable;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** {@code /actuator/headgate}. Its operations block, so the actuator runs them away from the event loops. */
@WebEndpoint(id = "headgate", defaultAccess = Access.READ_ONLY)
@RegisterReflectionForBinding({
    RequestExplainer.Explanation.class,
    DryRunReport.class,
    MetricsHistory.Report.class,
    GatewayOverview.class,
    UsageReports.JsonPage.class
})
@SuppressWarnings("deprecation") // Only Spring's own Nullable marks a parameter as optional on every supported Boot.
public final class HeadgateEndpoint implements InitializingBean, DisposableBean {

    private final Generations generations;
    private final Notices notices;
    private final RequestExplainer explainer;
    private final IntSupplier mainPort;
    private final Clock clock;
    private final ChangeLog changes;
    private final MetricsHistory history = new MetricsHistory();
    private final SingletonSupplier<String> page = SingletonSupplier.of(DashboardPage::page);
    private final Scheduler recorder = Schedulers.newBoundedElastic(1, 1, "headgate-history", 60, true);

    public HeadgateEndpoint(
            Generations generations,
            Notices notices,
            Supplier<RouteLocator> routes,
            IntSupplier mainPort,
            Clock clock) {
        this.generations = generations;
        this.notices = notices;
        this.explainer = new RequestExplainer(generations, routes);
        this.mainPort = mainPort;
        this.clock = clock;
        this.changes = new ChangeLog(clock);
    }

    @Override
    public void afterPropertiesSet() {
        recorder.schedulePeriodically(this::record, 0, 1, TimeUnit.SECONDS);
    }

    @Override
    public void destroy() {
        recorder.dispose();
    }

    private void record() {
        GatewayOverview now = GatewayOverview.of(generations, notices);
        history.observe(now.policies(), clock.millis(), recorder.now(TimeUnit.NANOSECONDS));
        changes.observe(now);
    }

    @ReadOperation
    public Object overview() {
        return GatewayOverview.of(generations, notices);
    }

    @ReadOperation(produces = "text/html;charset=UTF-8")
    public String dashboard() {
        return page.obtain();
    }

    @ReadOperation
    public @Nullable Object policy(@Selector String policy) {
        return generations
                .policy(policy)
                .map(handle -> PolicyView.of(handle, true))
                .orElse(null);
    }

    /** Reports take two segments, {@code reports/NAME}, so that no policy's name is taken. */
    @ReadOperation
    @Nullable
    Object anyReport(
            @Selector String reports,
            @Selector String name,
            @Nullable String policy,
            @Nullable String route,
            @Nullable String consumer,
            @Nullable String address,
            @Nullable String method,
            @Nullable String path,
            @Nullable String headers,
            @Nullable String claims,
            @Nullable String authorities,
            @Nullable Integer port,
            @Nullable String host,
            @Nullable String at,
            @Nullable String next) {
        return isUsage(reports, name)
                ? new UsageReports(generations, clock).json(at, next)
                : report(
                        reports,
                        name,
                        policy,
                        route,
                        consumer,
                        address,
                        method,
                        path,
                        headers,
                        claims,
                        authorities,
                        port,
                        host);
    }

    @ReadOperation(produces = UsageCsv.TYPE)
    @Nullable
    UsageCsv csvReport(@Selector String reports, @Selector String name, @Nullable String at) {
        return isUsage(reports, name) ? new UsageReports(generations, clock).csv(at) : null;
    }

    private static boolean isUsage(String reports, String name) {
        return reports.equals("reports") && name.equals("usage");
    }

    /** The reports other than that of usage, whose parameters this released signature has no room for. */
    public @Nullable Object report(
            String reports,
            String name,
            @Nullable String policy,
            @Nullable String route,
            @Nullable String consumer,
            @Nullable String address,
            @Nullable String method,
            @Nullable String path,
            @Nullable String headers,
            @Nullable String claims,
            @Nullable String authorities,
            @Nullable Integer port,
            @Nullable String host) {
        return switch (reports + "/" + name) {
            case "reports/explain" ->
                explainer.explain(
                        new DescribedRequest(route, consumer, address, method, path, headers, claims, authorities),
                        port == null ? mainPort.getAsInt() : port,
                        Objects.requireNonNullElse(host, ""));
            case "reports/dry-run" -> DryRunReport.of(generations);
            case "reports/history" -> history.report(policy, changes.all());
            default -> null;
        };
    }

    @WriteOperation
    public WebEndpointResponse<Map<String, Object>> steer(
            SecurityContext security,
            @Selector String policy,
            @Selector String action,
            @Nullable String key,
            @Nullable String route,
            @Nullable String consumer,
            @Nullable String address,
            @Nullable Double factor,
            @Nullable String duration) {
        Principal principal = security.getPrincipal();
        return generations
                .policy(policy)
                .map(handle ->
                        new OperatorOverrides(changes, principal == null ? "an operator" : principal.getName(), handle))
                .map(overrides -> switch (action) {
                    case "reset" ->
                        key != null ? overrides.reset(key) : overrides.reset(callerOf(route, consumer, address));
                    case "pin" -> overrides.pin(factor, duration);
                    case "dry-run" -> overrides.dryRun(duration);
                    default -> null;
                })
                .map(WebEndpointResponse::new)
                .orElseGet(() -> new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND));
    }

    private Caller callerOf(@Nullable String route, @Nullable String consumer, @Nullable String address) {
        if (route == null && consumer == null && address == null) {
            throw BadRequests.request("Give the key as the policy shows it, or an address, consumer or route");
        }
        return explainer.caller(new DescribedRequest(route, consumer, address, null, null, null, null, null));
    }
}
