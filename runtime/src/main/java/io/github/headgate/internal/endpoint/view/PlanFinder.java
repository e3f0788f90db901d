package io.github.headgate.internal.endpoint.view;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.internal.generation.CallerStanding;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.identity.Identity;
import io.github.headgate.internal.identity.IpAddresses;
import io.github.headgate.internal.usage.UsageReport;
import java.net.InetAddress;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** Tells the plan behind each row of the usage report, which stores only a limit. It never asks the directory, and it blocks. */
final class PlanFinder {

    private final Generation generation;
    private final long now;

    /** Every policy's quotas, by name. */
    private final Map<String, List<QuotaCheck.Member>> quotas;

    /** Those that a key's name cannot tell to apply: dry runs, and plans that depend on a token or a header. */
    private final Map<String, List<QuotaCheck.Member>> uncertain;

    PlanFinder(Generation generation, Instant now) {
        this.generation = generation;
        this.now = now.getEpochSecond();
        Collection<ActivePolicy> policies = generation.engine().policies();
        this.quotas = byQuota(policies.stream());
        this.uncertain = byQuota(policies.stream().filter(policy -> isUncertain(policy.options())));
    }

    private static boolean isUncertain(Policy policy) {
        Conditions when = policy.when();
        return policy.dryRun()
                || !when.claims().isEmpty()
                || !when.authorities().isEmpty()
                || !when.headers().isEmpty()
                || !when.cidrs().isEmpty();
    }

    private static Map<String, List<QuotaCheck.Member>> byQuota(Stream<ActivePolicy> policies) {
        return policies.flatMap(policy -> policy.quotaMembers(policy.options().dryRun()))
                .collect(
                        Collectors.groupingBy(member -> member.quota().options().name()));
    }

    /** Leaves out the rows of quotas that are no longer configured. */
    List<Customer> customersOf(List<UsageReport.Row> all) {
        List<UsageReport.Row> rows = all.stream()
                .filter(row -> quotas.containsKey(row.count().quota().shown()))
                .toList();
        Map<String, FoundConsumer> known = generation
                .consumers()
                .lastKnown(rows.stream()
                        .flatMap(row -> Stream.ofNullable(consumerOf(row)))
                        .collect(Collectors.toSet()));
        return rows.stream().map(row -> customerOf(row, known)).toList();
    }

    private List<QuotaCheck.Member> membersOf(UsageReport.Row row) {
        return Objects.requireNonNull(quotas.get(row.count().quota().shown()));
    }

    private @Nullable String consumerOf(UsageReport.Row row) {
        return row.count()
                .key()
                .consumerUnder(membersOf(row).get(0).quota().options().selectors());
    }

    private Customer customerOf(UsageReport.Row row, Map<String, FoundConsumer> known) {
        List<QuotaCheck.Member> all = membersOf(row);
        QuotaOptions quota = all.get(0).quota().options();
        String name = consumerOf(row);
        FoundConsumer found = name == null ? FoundConsumer.NOBODY : known.getOrDefault(name, FoundConsumer.NOBODY);
        HttpRequestView caller = new NamedCaller(generation, name, found);
        ConsumerSettings settings = ConsumerSettings.of(caller, quota.selectors());
        List<QuotaCheck.Member> own =
                byQuota(CallerStanding.policiesOf(caller, generation).stream()).getOrDefault(quota.name(), List.of());
        List<QuotaCheck.Member> possible = uncertain.getOrDefault(quota.name(), List.of());
        long limit = row.count().limit();
        List<String> plan = planWith(limit, own.stream(), settings);
        plan = plan.isEmpty() ? planWith(limit, possible.stream(), settings) : plan;
        boolean present =
                now < row.count().period().end() && !row.count().key().id().equals(UsageReport.LOST);
        boolean certain = (found.name() != null || own.size() == all.size())
                && possible.stream().allMatch(QuotaCheck.Member::dryRun);
        if (plan.isEmpty() && present && certain && !own.isEmpty()) {
            limit = new QuotaCheck(own, 1, caller).limit();
            plan = planWith(limit, own.stream(), settings);
        } else if (plan.isEmpty() && present && certain && !Selector.anyIs(Selector.Kind.GROUP, quota.selectors())) {
            limit = Customer.NO_LIMIT; // A group's members could still have the quota, by plans of their own.
        }
        return new Customer(
                row, quota, name, found.group() == null ? null : found.group().name(), plan, limit, present);
    }

    private static List<String> planWith(long limit, Stream<QuotaCheck.Member> members, ConsumerSettings settings) {
        return members.filter(member -> member.quota().limitFor(settings) == limit)
                .map(QuotaCheck.Member::policy)
                .toList();
    }

    /** A consumer of whom nothing is known but the name. */
    private static final class NamedCaller extends HttpRequestView {

        NamedCaller(Generation generation, @Nullable String name, FoundConsumer found) {
            super(
                    generation.identity(),
                    generation.placeUsageRequest(generation.listeners().names()));
            identifyAs(Identity.named(name), found);
        }

        @Override
        public InetAddress clientAddress() {
            return IpAddresses.STRANGER;
        }

        @Override
        public String method() {
            return "GET";
        }

        @Override
        public PathContainer path() {
            return PathContainer.parsePath("/");
        }

        @Override
        public @Nullable String header(String name) {
            return null;
        }

        @Override
        public @Nullable String query(String name) {
            return null;
        }

        @Override
        public @Nullable String pathVariable(String name) {
            return null;
        }
    }
}
