package io.github.headgate.internal.endpoint.steering;

import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.internal.endpoint.history.ChangeLog;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.lookup.RequestExplainer;
import io.github.headgate.internal.endpoint.view.Phrases;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.RecentRefusals;
import java.net.InetAddress;
import java.time.Clock;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out an operator's request. It blocks. With {@code preview: true}, an action only says whom it would affect. */
public final class Steering {

    private final Generations generations;
    private final ClientActions clients;
    private final PolicyActions policies;
    private final Resets resets;
    private final Credits credits;
    private final AuditLog audit;

    public Steering(RequestExplainer explainer, RecentRefusals refusals, ChangeLog changes, Clock clock) {
        this.generations = explainer.generations();
        this.audit = new AuditLog(changes);
        OverrideWriter writer = new OverrideWriter(generations, audit, clock);
        this.clients = new ClientActions(generations, writer);
        this.policies = new PolicyActions(generations, writer);
        this.credits = new Credits(explainer, audit, clock);
        this.resets = new Resets(
                explainer, refusals, credits, audit, generations.state().overrides()::now);
        generations.state().overrides().listen((override, fromAnotherInstance) -> {
            if (fromAnotherInstance) {
                writer.noteArrival(override);
            }
        });
    }

    /** {@code subject} is {@code overrides} or a policy's name. Null if there is no such subject or action. */
    public @Nullable Map<String, Object> act(
            String operator, InetAddress from, String subject, String action, Fields fields) {
        if (subject.equals("overrides") && (action.equals("ban") || action.equals("boost"))) {
            return clients.act(
                    action.equals("ban") ? OperatorOverride.Kind.BAN : OperatorOverride.Kind.BOOST,
                    operator,
                    from,
                    fields);
        }
        if (subject.equals("overrides") && action.equals("credit")) {
            return credits.act(operator, fields);
        }
        return generations
                .policy(subject)
                .map(policy -> switch (action) {
                    case "reset" -> resets.act(policy, operator, fields);
                    case "pin" -> policies.act(OperatorOverride.Kind.PIN, policy, operator, fields);
                    case "dry-run" -> policies.act(OperatorOverride.Kind.DRY_RUN, policy, operator, fields);
                    default -> null;
                })
                .orElse(null);
    }

    public Map<String, Object> noteImport(String operator, long rows, long changed) {
        Map<String, Object> more = Map.of("rows", rows);
        return changed == 0
                ? Answers.nothingChanged("the counts have all of these rows already", more)
                : Answers.done(
                        audit.record("", operator, "imported " + Phrases.count(rows, "row") + " of usage", ""), more);
    }
}
