package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.memory.Heap;
import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Selector;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a request's plan: that of the policies attached where it stands, if their conditions hold. Safe for any thread.
 *
 * <p>Plans are cached in a tree for each placement, with a level for each attached policy and a branch for each way in
 * which it can apply. So finding a known plan allocates nothing.
 */
final class Planner {

    /** Clients choose which conditions they meet, so the cache starts afresh once it takes about this many bytes. */
    private static final long MOST_BYTES = Heap.largeCacheSize(64 << 20, 2);

    private static final int BYTES_A_NODE = 150;
    private static final int BYTES_A_PLAN = 600;
    private static final int BYTES_A_LIMIT = 100;

    /** A policy is left out, or applies as a dry run or not, with the right to grant or not. */
    private static final int BRANCHES = 5;

    /** The policies that a placement and a consumer have, most specific first and each once. The {@code doubtful} ones are attached under only some readings of the path. */
    record Attached(
            Placement placement,
            List<ActivePolicy> policies,
            Set<ActivePolicy> doubtful,
            boolean needsConsumer,
            Node root) {}

    private record ConsumerPlacement(Placement placement, List<String> policies) {}

    /** Its arrays are filled with no lock. All that they hold is immutable, and a lost write is only made again. */
    static final class Node {
        final List<AppliedPolicy> applied;
        final @Nullable Node[] children = new Node[BRANCHES];
        final @Nullable Plan[] plans = new Plan[Plan.Extent.values().length];

        Node(List<AppliedPolicy> applied) {
            this.applied = applied;
        }
    }

    private final RateLimitEngine engine;
    private final Map<String, ActivePolicy> policies;
    private final Attachments attachments;
    private final boolean hasConsumerPolicies;
    private final Map<Object, Attached> cache = new ConcurrentHashMap<>();
    private final AtomicLong bytes = new AtomicLong();

    Planner(RateLimitEngine engine, Map<String, ActivePolicy> policies, Attachments attachments) {
        this.engine = engine;
        this.policies = policies;
        this.attachments = attachments;
        this.hasConsumerPolicies = attachments.consumers().values().stream().anyMatch(names -> !names.isEmpty());
    }

    /** An unrouted request meets only listener and global policies, whoever sends it. */
    List<String> consumerPoliciesOf(RequestView request) {
        String consumer = request.placement().route().isEmpty() ? null : request.valueOf(Selector.CREDENTIAL);
        if (consumer == null || request.isUnknownConsumer()) {
            return List.of();
        }
        List<String> own = policiesOf(consumer, request.consumerSettings());
        String group = request.valueOf(Selector.GROUP);
        return group == null || group.equals(consumer) ? own : both(own, policiesOf(group, request.groupSettings()));
    }

    private List<String> policiesOf(String consumer, @Nullable ConsumerSettings settings) {
        return both(
                attachments.consumers().getOrDefault(consumer, List.of()),
                settings == null ? List.of() : settings.policies());
    }

    /** Most consumers have their policies from one place, and are spared a copy. */
    private static List<String> both(List<String> first, List<String> second) {
        if (first.isEmpty() || second.isEmpty()) {
            return first.isEmpty() ? second : first;
        }
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    Attached attachedTo(Placement placement, List<String> consumerPolicies) {
        Object key = consumerPolicies.isEmpty() ? placement : new ConsumerPlacement(placement, consumerPolicies);
        Attached attached = cache.get(key);
        if (attached == null) {
            List<ActivePolicy> found =
                    List.copyOf(levelsOf(placement, consumerPolicies).keySet());
            boolean needsConsumer =
                    found.stream().anyMatch(policy -> policy.options().needsConsumer())
                            || (hasConsumerPolicies && !placement.route().isEmpty());
            attached = new Attached(
                    placement,
                    found,
                    doubtfulAmong(found, placement, consumerPolicies),
                    needsConsumer,
                    newNode(List.of()));
            cache.put(key, attached);
        }
        return attached;
    }

    private Set<ActivePolicy> doubtfulAmong(
            List<ActivePolicy> found, Placement placement, List<String> consumerPolicies) {
        if (placement.otherRoutesPolicies == null) {
            return Set.of();
        }
        Placement onAnyRoute = new Placement("", List.of(), placement.service(), placement.listeners());
        Set<ActivePolicy> doubtful = new HashSet<>(found);
        doubtful.removeAll(levelsOf(onAnyRoute, consumerPolicies).keySet());
        return doubtful;
    }

    /** Each policy at its most specific level, in that order. Unknown names are left out. */
    Map<ActivePolicy, Level> levelsOf(Placement placement, List<String> consumerPolicies) {
        Map<ActivePolicy, Level> levels = new LinkedHashMap<>();
        add(levels, consumerPolicies, Level.CONSUMER);
        add(levels, attachments.routes().get(placement.route()), Level.ROUTE);
        add(levels, placement.routePolicies(), Level.ROUTE);
        add(levels, placement.otherRoutesPolicies, Level.ROUTE);
        add(levels, attachments.services().get(placement.service()), Level.SERVICE);
        placement
                .listeners()
                .forEach(listener -> add(levels, attachments.listeners().get(listener), Level.LISTENER));
        add(levels, attachments.global(), Level.GLOBAL);
        return levels;
    }

    private void add(Map<ActivePolicy, Level> levels, @Nullable List<String> names, Level level) {
        for (String name : names == null ? List.<String>of() : names) {
            ActivePolicy policy = policies.get(name);
            if (policy != null) {
                levels.putIfAbsent(policy, level);
            }
        }
    }

    private Node newNode(List<AppliedPolicy> applied) {
        onGrowth(BYTES_A_NODE);
        return new Node(applied);
    }

    private void onGrowth(long added) {
        if (bytes.addAndGet(added) > MOST_BYTES) {
            bytes.set(0);
            cache.clear();
        }
    }

    /** Keeps the policies whose conditions may hold, less those that one of them replaces. */
    Plan planOf(Attached attached, RequestView request) {
        Node node = nodeOf(attached, request);
        Plan plan = planAt(node, attached.placement, extentOf(request));
        return lacksConsumer(plan, request) ? planAt(node, attached.placement, Plan.Extent.ADDRESS_RATES) : plan;
    }

    /** Their rate limits alone, whatever the request is for. */
    Plan ratesOf(Attached attached, RequestView request) {
        return planAt(nodeOf(attached, request), attached.placement, Plan.Extent.RATES);
    }

    private Node nodeOf(Attached attached, RequestView request) {
        Node node = attached.root;
        for (int i = 0; i < attached.policies.size(); i++) {
            ActivePolicy policy = attached.policies.get(i);
            ConditionMatch match =
                    policy.hasConditions ? request.meetsConditionsOf(policy) : ConditionMatch.EVERY_READING;
            boolean doubtful = attached.placement.otherRoutesPolicies != null && attached.doubtful.contains(policy);
            node = childOf(node, policy, doubtful ? match.and(ConditionMatch.SOME_READINGS) : match);
        }
        return node;
    }

    private static Plan.Extent extentOf(RequestView request) {
        return request.purpose() == RequestView.Purpose.SERVE ? Plan.Extent.ALL : Plan.Extent.RATES;
    }

    /** The plan of a request that is forwarded. That is rare enough not to be cached. */
    Plan planAfter(Plan previous, Attached attached, RequestView request) {
        Plan plan = planAt(nodeOf(attached, request), attached.placement, extentOf(request))
                .after(previous);
        return lacksConsumer(plan, request) ? plan.narrowedTo(Plan.Extent.ADDRESS_RATES) : plan;
    }

    /** The plan of a request whose body has been read meanwhile, so that the conditions on it can be told. */
    Plan planAgain(Plan plan, RequestView request) {
        if (!plan.testsBody || plan.readsResult(request)) {
            return plan;
        }
        Attached attached = attachedTo(plan.placement, consumerPoliciesOf(request));
        return plan.earlier == null ? planOf(attached, request) : planAfter(plan.earlier, attached, request);
    }

    private static boolean lacksConsumer(Plan plan, RequestView request) {
        return !plan.requiringConsumer.isEmpty()
                && Reason.isWantOfConsumer(FixedClaim.ConsumerLimit.refusalOf(request))
                && plan.requiringConsumer.stream().anyMatch(each -> request.hasRead(each.policy().testedFields));
    }

    private Node childOf(Node node, ActivePolicy policy, ConditionMatch match) {
        boolean dryRun = policy.isDryRun();
        boolean mayGrant =
                match == ConditionMatch.EVERY_READING && !policy.options().dryRun();
        int branch = match == ConditionMatch.NO_READING ? 0 : 1 + (dryRun ? 1 : 0) + (mayGrant ? 2 : 0);
        Node child = node.children[branch];
        if (child == null) {
            child = newNode(
                    branch == 0
                            ? node.applied
                            : Stream.concat(
                                            node.applied.stream(),
                                            Stream.of(new AppliedPolicy(policy, dryRun, mayGrant)))
                                    .toList());
            node.children[branch] = child;
            onGrowth(branch == 0 ? 0 : (long) Integer.BYTES * child.applied.size());
        }
        return child;
    }

    @SuppressWarnings("EnumOrdinal") // An EnumMap cannot be filled with no lock.
    private Plan planAt(Node node, Placement placement, Plan.Extent extent) {
        Plan plan = node.plans[extent.ordinal()];
        if (plan == null) {
            Set<String> replaced = Plan.replacedBy(node.applied.stream());
            List<AppliedPolicy> kept = node.applied.stream()
                    .filter(applied -> !replaced.contains(applied.name()))
                    .toList();
            plan = new Plan(engine, placement, kept, extent, null);
            node.plans[extent.ordinal()] = plan;
            onGrowth(BYTES_A_PLAN + (long) BYTES_A_LIMIT * plan.limits.length);
        }
        return plan;
    }
}
