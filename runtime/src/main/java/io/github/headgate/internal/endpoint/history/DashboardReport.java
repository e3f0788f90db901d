package io.github.headgate.internal.endpoint.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.view.FleetView;
import io.github.headgate.internal.endpoint.view.GatewayOverview;
import io.github.headgate.internal.endpoint.view.OverridePages;
import io.github.headgate.internal.endpoint.view.OverrideView;
import io.github.headgate.internal.endpoint.view.PolicyView;
import io.github.headgate.internal.fleet.Targets;
import io.github.headgate.internal.generation.Generations;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the page shows at one moment. Its size does not grow with the policies or the overrides.
 *
 * @param attention the worst first; {@code attentionCount} is how many there are in all, and likewise for the other counts
 * @param policies those that match the filter: the troubled first, then the busy, then the rest as written
 * @param chosen the policy asked for, or else the first; null if there is none
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DashboardReport(
        GatewayOverview gateway,
        List<Attention> attention,
        int attentionCount,
        List<Row> policies,
        int policyCount,
        @Nullable Chosen chosen,
        List<OverrideView> overrides,
        int overrideCount,
        @Nullable FleetView fleet,
        List<ChangeLog.Change> changes) {

    private static final int MOST_ROWS = 100;
    private static final int MOST_SENTENCES = 20;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Row(
            String name, Attention.@Nullable Severity severity, Map<String, Double> perSecond, PolicyView state) {}

    public record Chosen(String name, PolicyView state, List<Double> time, Map<String, float[]> series) {}

    /** The {@code filter} is a part of a policy's name, and {@code overrideFilter} of an override's target or reason. */
    public record Question(String policy, String filter, String overrideFilter) {
        public static Question of(Fields fields) {
            UnaryOperator<String> text = name -> Objects.requireNonNullElse(fields.text(name), "");
            return new Question(text.apply("policy"), text.apply("filter"), text.apply("overrideFilter"));
        }
    }

    public static DashboardReport of(Question question, Recorder recorder, Generations generations, Clock clock) {
        Recorder.Look look = recorder.latest();
        List<Row> rows = rows(look, question.filter);
        Chosen chosen = Stream.concat(
                        Stream.of(question.policy), rows.stream().limit(1).map(Row::name))
                .flatMap(name -> generations.policy(name).stream())
                .findFirst()
                .map(policy -> chosen(policy, recorder))
                .orElse(null);
        List<OperatorOverride> wanted = generations.state().overrides().inForce().stream()
                .filter(override -> question.overrideFilter.isEmpty()
                        || contains(
                                Targets.textOf(override.id().target()) + " "
                                        + override.details().reason(),
                                question.overrideFilter))
                .toList();
        return new DashboardReport(
                look.gateway().withoutPolicies(),
                look.attention().stream().limit(MOST_SENTENCES).toList(),
                look.attention().size(),
                rows.stream().limit(MOST_ROWS).toList(),
                rows.size(),
                chosen,
                new OverridePages(generations, clock).newest(MOST_ROWS, wanted),
                wanted.size(),
                FleetView.of(generations),
                recorder.changes.all());
    }

    private static List<Row> rows(Recorder.Look look, String filter) {
        Map<String, Attention.Severity> worst = new LinkedHashMap<>();
        for (Attention each : look.attention()) {
            if (each.policy() != null) {
                worst.putIfAbsent(each.policy(), each.severity());
            }
        }
        Map<String, PolicyView> policies = look.gateway().policies();
        return Stream.of(
                        worst.keySet().stream(),
                        policies.keySet().stream().filter(look.traffic()::containsKey),
                        policies.keySet().stream())
                .flatMap(Function.identity())
                .distinct()
                .filter(name -> policies.containsKey(name) && contains(name, filter))
                .map(name -> {
                    RecentTraffic.Change change = look.traffic().get(name);
                    return new Row(
                            name,
                            worst.get(name),
                            change == null ? Map.of() : change.perSecond(),
                            Objects.requireNonNull(policies.get(name)));
                })
                .toList();
    }

    private static boolean contains(String text, String part) {
        return text.toLowerCase(Locale.ROOT).contains(part.strip().toLowerCase(Locale.ROOT));
    }

    private static Chosen chosen(ActivePolicy policy, Recorder recorder) {
        MetricsHistory.Report history = recorder.history.report(policy.name(), List.of());
        return new Chosen(policy.name(), PolicyView.of(policy, true), history.time(), history.series());
    }
}
