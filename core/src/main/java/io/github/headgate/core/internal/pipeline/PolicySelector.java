package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.admission.Level;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.internal.quota.ConsumerSettings;
import io.github.headgate.core.policy.Attachments;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Finds the policies that apply to a request: those attached where it stands, if their conditions hold. Immutable. */
public final class PolicySelector {

    private final Map<String, ActivePolicy> policies;
    private final Map<String, List<String>> byConsumer;
    private final Map<String, List<String>> byRoute;
    private final Map<String, List<String>> byService;
    private final Map<String, List<String>> byListener;
    private final List<String> global;
    private final boolean hasConsumerPolicies;

    public PolicySelector(Map<String, ActivePolicy> policies, Attachments attachments) {
        this.policies = policies;
        this.byConsumer = attachments.consumers();
        this.byRoute = attachments.routes();
        this.byService = attachments.services();
        this.byListener = attachments.listeners();
        this.global = attachments.global();
        this.hasConsumerPolicies = byConsumer.values().stream().anyMatch(names -> !names.isEmpty());
    }

    /** By name, in the order written. */
    public Map<String, ActivePolicy> policies() {
        return policies;
    }

    /** Most specific first, and each once. */
    public List<ActivePolicy> attachedTo(RequestView request) {
        List<ActivePolicy> attached = new ArrayList<>(2);
        forEachAttachment(request.placement(), request.consumerSettings(), (policy, level) -> {
            if (!attached.contains(policy)) {
                attached.add(policy);
            }
        });
        return attached;
    }

    /** Visits every attachment, most specific first. Unknown names are left out. */
    public void forEachAttachment(
            Placement placement, @Nullable ConsumerSettings consumer, BiConsumer<ActivePolicy, Level> visitor) {
        if (placement.consumer() != null) {
            visit(byConsumer.get(placement.consumer()), Level.CONSUMER, visitor);
            visit(consumer == null ? null : consumer.policies(), Level.CONSUMER, visitor);
        }
        visit(byRoute.get(placement.route()), Level.ROUTE, visitor);
        visit(placement.routePolicies(), Level.ROUTE, visitor);
        visit(byService.get(placement.service()), Level.SERVICE, visitor);
        for (String listener : placement.listeners()) {
            visit(byListener.get(listener), Level.LISTENER, visitor);
        }
        visit(global, Level.GLOBAL, visitor);
    }

    private void visit(@Nullable List<String> names, Level level, BiConsumer<ActivePolicy, Level> visitor) {
        for (int i = 0; names != null && i < names.size(); i++) {
            ActivePolicy policy = policies.get(names.get(i));
            if (policy != null) {
                visitor.accept(policy, level);
            }
        }
    }

    /** A consumer's own policies apply only to routed requests. */
    boolean needsConsumer(RequestView request, List<ActivePolicy> attached) {
        for (ActivePolicy policy : attached) {
            if (policy.needsConsumer) {
                return true;
            }
        }
        return (hasConsumerPolicies || request.alwaysNeedsConsumer())
                && !request.placement().route().isEmpty();
    }

    /** Keeps the policies whose conditions may hold, less those that one of them replaces. */
    public List<AppliedPolicy> select(List<ActivePolicy> attached, RequestView request) {
        List<AppliedPolicy> selected = new ArrayList<>(attached.size());
        Set<String> replaced = Set.of();
        for (ActivePolicy policy : attached) {
            ConditionMatch match = request.meetsConditionsOf(policy);
            if (match != ConditionMatch.NO_READING) {
                AppliedPolicy applied =
                        new AppliedPolicy(policy, request.placement().service(), policy.isDryRun());
                applied.mayGrant &= match == ConditionMatch.EVERY_READING;
                selected.add(applied);
                if (!policy.replaces.isEmpty() && applied.mayGrant) {
                    replaced = new HashSet<>(replaced);
                    replaced.addAll(policy.replaces);
                }
            }
        }
        for (String name : replaced) {
            selected.removeIf(applied -> applied.policy.name.equals(name));
        }
        return selected;
    }
}
