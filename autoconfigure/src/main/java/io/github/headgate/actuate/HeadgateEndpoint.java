package io.github.headgate.actuate;

import io.github.headgate.actuate.internal.history.DashboardReport;
import io.github.headgate.actuate.internal.history.MetricsHistory;
import io.github.headgate.actuate.internal.history.Recorder;
import io.github.headgate.actuate.internal.lookup.DescribedRequest;
import io.github.headgate.actuate.internal.lookup.Explanation;
import io.github.headgate.actuate.internal.lookup.Fields;
import io.github.headgate.actuate.internal.lookup.RequestExplainer;
import io.github.headgate.actuate.internal.lookup.RequestLocator;
import io.github.headgate.actuate.internal.steering.Steering;
import io.github.headgate.actuate.internal.view.DryRunReport;
import io.github.headgate.actuate.internal.view.FleetView;
import io.github.headgate.actuate.internal.view.GatewayOverview;
import io.github.headgate.actuate.internal.view.OverrideView;
import io.github.headgate.actuate.internal.view.PolicyView;
import io.github.headgate.actuate.internal.view.UsageReports;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.gateway.Generations;
import io.github.headgate.gateway.Notices;
import io.github.headgate.internal.usage.UsageCsv;
import java.security.Principal;
import java.time.Clock;
import java.util.Map;
import java.util.Objects;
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
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** {@code /actuator/headgate}. Its operations block, so the actuator runs them away from the event loops. */
@WebEndpoint(id = "headgate", defaultAccess = Access.READ_ONLY)
@RegisterReflectionForBinding({
    Explanation.class,
    DashboardReport.class,
    OverrideView.Report.class,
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
    private final Clock clock;
    private final Recorder recorder;
    private final Steering steering;
    private final SingletonSupplier<String> page = SingletonSupplier.of(DashboardPage::page);

    public HeadgateEndpoint(
            Generations generations,
            Notices notices,
            Supplier<RouteLocator> routes,
            IntSupplier mainPort,
            Clock clock) {
        this.generations = generations;
        this.notices = notices;
        this.explainer = new RequestExplainer(new RequestLocator(Facades.unwrap(generations), routes, mainPort), clock);
        this.clock = clock;
        this.recorder = new Recorder(generations, notices, clock);
        this.steering = new Steering(explainer, recorder.changes, clock);
    }

    @Override
    public void afterPropertiesSet() {
        recorder.start();
    }

    @Override
    public void destroy() {
        recorder.close();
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
            @Nullable String port,
            @Nullable String host,
            @Nullable String at,
            @Nullable String next,
            @Nullable String filter,
            @Nullable String overrideFilter) {
        if (reports.equals("reports") && name.equals("dashboard")) {
            DashboardReport.Question question = new DashboardReport.Question(
                    Objects.requireNonNullElse(policy, ""),
                    Objects.requireNonNullElse(filter, ""),
                    Objects.requireNonNullElse(overrideFilter, ""));
            return DashboardReport.of(question, recorder, Facades.unwrap(generations), clock);
        }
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
                        DescribedRequest.portIn(Fields.of("port", port)),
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

    /** The reports other than those of usage and the dashboard, whose parameters this released signature has no room for. */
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
                explainer.explain(DescribedRequest.of(Fields.of(
                        "route",
                        route,
                        "consumer",
                        consumer,
                        "address",
                        address,
                        "method",
                        method,
                        "path",
                        path,
                        "headers",
                        headers,
                        "claims",
                        claims,
                        "authorities",
                        authorities,
                        "port",
                        port,
                        "host",
                        host)));
            case "reports/overrides" ->
                new OverrideView.Report(OverrideView.all(Facades.unwrap(generations), clock, any -> true)
                        .toList());
            case "reports/fleet" -> FleetView.of(Facades.unwrap(generations));
            case "reports/dry-run" -> DryRunReport.of(generations);
            case "reports/history" -> recorder.history.report(policy, recorder.changes.all());
            default -> null;
        };
    }

    /** The fields come from {@link EndpointFilter}. The last parameter only tells the actuator that the body is JSON. */
    @WriteOperation
    Mono<WebEndpointResponse<Map<String, Object>>> act(
            SecurityContext security, @Selector String subject, @Selector String action, @Nullable String body) {
        return Mono.deferContextual(context ->
                        Mono.fromSupplier(() -> answer(security, subject, action, context.get(Fields.class))))
                .subscribeOn(Schedulers.boundedElastic());
    }

    /** Carries out {@code reset}, {@code pin} or {@code dry-run} with the fields that the first release knew. */
    public WebEndpointResponse<Map<String, Object>> steer(
            SecurityContext security,
            String policy,
            String action,
            @Nullable String key,
            @Nullable String route,
            @Nullable String consumer,
            @Nullable String address,
            @Nullable Double factor,
            @Nullable String duration) {
        return answer(
                security,
                policy,
                action,
                Fields.of(
                        "key",
                        key,
                        "route",
                        route,
                        "consumer",
                        consumer,
                        "address",
                        address,
                        "factor",
                        factor,
                        "duration",
                        duration));
    }

    private WebEndpointResponse<Map<String, Object>> answer(
            SecurityContext security, String subject, String action, Fields fields) {
        Principal principal = security.getPrincipal();
        Map<String, Object> answer =
                steering.act(principal == null ? "an operator" : principal.getName(), subject, action, fields);
        return answer != null
                ? new WebEndpointResponse<>(answer)
                : new WebEndpointResponse<>(
                        Map.of(
                                "message",
                                "There is no such action. Post to overrides/ban, overrides/boost, or a policy's reset, pin or dry-run"),
                        WebEndpointResponse.STATUS_NOT_FOUND);
    }
}
