package io.github.headgate.internal.endpoint;

import io.github.headgate.internal.endpoint.history.DashboardReport;
import io.github.headgate.internal.endpoint.history.Recorder;
import io.github.headgate.internal.endpoint.lookup.Explanation;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.lookup.RefusalReport;
import io.github.headgate.internal.endpoint.lookup.RequestExplainer;
import io.github.headgate.internal.endpoint.lookup.RequestLocator;
import io.github.headgate.internal.endpoint.steering.Steering;
import io.github.headgate.internal.endpoint.view.Customers;
import io.github.headgate.internal.endpoint.view.DryRunReport;
import io.github.headgate.internal.endpoint.view.FleetView;
import io.github.headgate.internal.endpoint.view.GatewayOverview;
import io.github.headgate.internal.endpoint.view.OverridePages;
import io.github.headgate.internal.endpoint.view.PolicyView;
import io.github.headgate.internal.endpoint.view.UsageReports;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.usage.UsageCsv;
import io.github.headgate.internal.usage.UsageImport;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.time.Clock;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** What the endpoint answers, on any server. Its methods block. A null answer means that there is no such thing. */
public final class Operations implements AutoCloseable {
    private final Generations generations;
    private final Notices notices;
    private final Clock clock;
    private final RequestExplainer explainer;
    private final UsageReports usage;
    private final Customers customers;
    private final Recorder recorder;
    private final Steering steering;
    private final SingletonSupplier<String> page = SingletonSupplier.of(DashboardPage::page);

    /** It records the gateway's history from now until it is closed. */
    public Operations(Generations generations, Notices notices, RequestLocator locator, Clock clock) {
        this.generations = generations;
        this.notices = notices;
        this.clock = clock;
        this.explainer = new RequestExplainer(generations, locator, clock);
        this.usage = new UsageReports(generations, clock);
        this.customers = new Customers(usage);
        this.recorder = new Recorder(generations, notices, clock);
        this.steering = new Steering(explainer, notices.refusals, recorder.changes, clock);
        recorder.start();
    }

    public GatewayOverview overview() {
        return GatewayOverview.of(generations, notices);
    }

    public String page() {
        return page.obtain();
    }

    public @Nullable PolicyView policy(String name) {
        return generations
                .policy(name)
                .map(policy -> PolicyView.whole(policy, customers))
                .orElse(null);
    }

    public @Nullable Object report(String name, Fields fields) {
        return switch (name) {
            case "explain" -> explain(fields);
            case "dashboard" -> DashboardReport.of(DashboardReport.Question.of(fields), recorder, generations, clock);
            case "usage" -> usage.json(fields::text);
            case "customers" -> customers.report(fields::text);
            case "overrides" -> new OverridePages(generations, clock).page(fields.text("next"));
            case "refusals" -> RefusalReport.of(notices.refusals, fields);
            case "fleet" -> FleetView.of(generations);
            case "dry-run" -> DryRunReport.of(generations, customers);
            case "history" -> recorder.history.report(fields.text("policy"), recorder.changes.all());
            default -> null;
        };
    }

    public Explanation explain(Fields fields) {
        return explainer.explain(explainer.describe(fields));
    }

    public UsageCsv usageAsCsv(Fields fields) {
        return usage.csv(fields::text);
    }

    public Map<String, Object> importUsage(String operator, InputStream csv) throws IOException {
        UsageImport.Result result = usage.importCsv(csv);
        return steering.noteImport(operator, result.rows(), result.changed());
    }

    /** {@code subject} is {@code overrides} or a policy's name. */
    public @Nullable Map<String, Object> act(
            String operator, InetAddress from, String subject, String action, Fields fields) {
        return steering.act(operator, from, subject, action, fields);
    }

    @Override
    public void close() {
        recorder.close();
    }
}
