package io.github.headgate.internal.actuate;

import io.github.headgate.internal.endpoint.Operations;
import io.github.headgate.internal.endpoint.history.DashboardReport;
import io.github.headgate.internal.endpoint.history.MetricsHistory;
import io.github.headgate.internal.endpoint.lookup.Explanation;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.lookup.RefusalReport;
import io.github.headgate.internal.endpoint.view.CustomerReport;
import io.github.headgate.internal.endpoint.view.DryRunReport;
import io.github.headgate.internal.endpoint.view.GatewayOverview;
import io.github.headgate.internal.endpoint.view.OverridePages;
import io.github.headgate.internal.endpoint.view.UsageReports;
import io.github.headgate.internal.usage.UsageReport;
import java.util.function.Supplier;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.lang.Nullable;
import org.springframework.web.server.ResponseStatusException;

/** {@code /actuator/headgate}. Its operations block, so the actuator runs them away from the event loops. {@link EndpointFilter} adds the rest. */
@WebEndpoint(id = "headgate", defaultAccess = Access.READ_ONLY)
@RegisterReflectionForBinding({
    Explanation.class,
    RefusalReport.class,
    DashboardReport.class,
    CustomerReport.class,
    OverridePages.Page.class,
    DryRunReport.class,
    MetricsHistory.Report.class,
    GatewayOverview.class,
    UsageReports.JsonPage.class,
    UsageReport.GivenCredit.class
})
@SuppressWarnings("deprecation") // Only Spring's own Nullable marks a parameter as optional on every supported Boot.
public final class HeadgateEndpoint {
    private final Operations operations;

    public HeadgateEndpoint(Operations operations) {
        this.operations = operations;
    }

    @ReadOperation
    Object overview() {
        return operations.overview();
    }

    @ReadOperation(produces = "text/html;charset=UTF-8")
    String dashboard() {
        return operations.page();
    }

    @ReadOperation
    @Nullable
    Object policy(@Selector String policy) {
        return operations.policy(policy);
    }

    /** Reports take two segments, {@code reports/NAME}, so that no policy's name is taken. */
    @ReadOperation
    @Nullable
    Object report(
            @Selector String reports,
            @Selector String name,
            @Nullable String id,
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
            @Nullable String from,
            @Nullable String to,
            @Nullable String quota,
            @Nullable String key,
            @Nullable String by,
            @Nullable String next,
            @Nullable String filter,
            @Nullable String overrideFilter) {
        Supplier<Fields> fields = () -> Fields.of(
                "id",
                id,
                "policy",
                policy,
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
                host,
                "at",
                at,
                "from",
                from,
                "to",
                to,
                "quota",
                quota,
                "key",
                key,
                "by",
                by,
                "next",
                next,
                "filter",
                filter,
                "overrideFilter",
                overrideFilter);
        try {
            return reports.equals("reports") ? operations.report(name, fields.get()) : null;
        } catch (ResponseStatusException refusal) {
            return new WebEndpointResponse<>(
                    EndpointFilter.reasonOf(refusal), refusal.getStatusCode().value());
        }
    }
}
