package io.github.headgate.internal.endpoint.view;

import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.table.TopKeys;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.usage.UsageQuery;
import io.github.headgate.internal.usage.UsageReport;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;

/** Searches and ranks the rows of the usage report, so that the page has no counts of its own. It blocks. */
public record Customers(UsageReports usage) {

    /** A few seconds' reading. Beyond it, a key is still found by its whole name. */
    static final int MOST_SEARCHED = 100_000;

    private static final int PAGE = 50;
    private static final int MOST_SKIPPED = 20_000;

    /** Over the rows of one quota. */
    private static final class Sum {
        long keys;
        long atLimit;
        long used;

        void add(Customer customer) {
            keys++;
            atLimit += customer.isAtLimit() ? 1 : 0;
            used = Math.min(Usage.MOST, used + customer.row().used());
        }
    }

    /** Takes {@code at} and {@code quota} as the usage report does, a {@code policy}, a {@code filter}, an order as {@code by}, and the rows to skip as {@code next}. */
    public CustomerReport report(Function<String, @Nullable String> parameter) {
        UnaryOperator<String> text = name -> Objects.requireNonNullElse(parameter.apply(name), "");
        String next = text.apply("next");
        int skipped = next.matches("\\d{0,5}") ? Integer.parseInt("0" + next) : Integer.MAX_VALUE;
        if (skipped > MOST_SKIPPED) {
            throw new BadRequestException(
                    "next must be a number of rows up to " + MOST_SKIPPED + ". Search, or download the export");
        }
        String filter = text.apply("filter").toLowerCase(Locale.ROOT);
        FirstRows<Customer> first = new FirstRows<>(
                skipped + PAGE, text.apply("by").equals("used") ? Customer.MOST_USED_FIRST : Customer.FULLEST_FIRST);
        Map<String, Sum> sums = new HashMap<>();
        String group = groupOf(text.apply("filter"));
        Predicate<Customer> wanted = ofPlan(text.apply("policy"))
                .and(customer -> customer.matches(filter) || (group != null && group.equals(customer.consumer())));
        UsageQuery query = usage.queryOf(name -> name.equals("at") || name.equals("quota") ? text.apply(name) : null);
        boolean whole = search(query, text.apply("filter"), wanted, customer -> {
            first.add(customer);
            sums.computeIfAbsent(customer.quota().name(), name -> new Sum()).add(customer);
        });
        return new CustomerReport(
                LocalDate.ofInstant(usage.clock().instant(), ZoneOffset.UTC).toString(),
                usage.generations().current().settings().quotas().values().stream()
                        .map(quota -> summary(quota, sums.getOrDefault(quota.name(), new Sum())))
                        .sorted(Comparator.comparing(CustomerReport.Quota::name))
                        .toList(),
                first.inOrder().stream().skip(skipped).map(Customer::asRow).toList(),
                sums.values().stream().mapToLong(sum -> sum.keys).sum(),
                !whole);
    }

    /** A member has no row of its own in what its group pays for. */
    private @Nullable String groupOf(String name) {
        FoundConsumer found = usage.generations()
                .current()
                .consumers()
                .lastKnown(Set.of(name))
                .get(name);
        return found == null || found.group() == null ? null : found.group().name();
    }

    private static CustomerReport.Quota summary(QuotaOptions quota, Sum sum) {
        return new CustomerReport.Quota(
                quota.name(),
                quota.unitName(),
                quota.reportBy().names(),
                sum.keys,
                sum.atLimit,
                quota.unit().shown(sum.used));
    }

    /** The policy's keys that have used the most of their limits; none while usage cannot be read. */
    List<QuotaView.KeyUsage> closestTo(String quota, String policy) {
        FirstRows<Customer> first = new FirstRows<>(TopKeys.SIZE, Customer.FULLEST_FIRST);
        try {
            search(usage.queryOf(Map.of("quota", quota)::get), "", ofPlan(policy), first::add);
        } catch (ResponseStatusException unreadable) {
            return List.of();
        }
        return first.inOrder().stream().map(Customer::asKeyUsage).toList();
    }

    /** A key whose plan is not known may be on any that has its quota. */
    private Predicate<Customer> ofPlan(String policy) {
        Set<String> quotas = usage.generations().policy(policy).stream()
                .flatMap(found -> found.quotas().stream())
                .map(quota -> quota.options().name())
                .collect(Collectors.toSet());
        return customer -> policy.isEmpty()
                || customer.plan().contains(policy)
                || (customer.plan().isEmpty()
                        && customer.planLimit() != Customer.NO_LIMIT
                        && quotas.contains(customer.quota().name()));
    }

    /** False if it had to stop short. The rows of {@code key} are found in any case. */
    private boolean search(UsageQuery query, String key, Predicate<Customer> wanted, Consumer<Customer> found) {
        PlanFinder plans =
                new PlanFinder(usage.generations().current(), usage.clock().instant());
        UsageReport report = usage.reportFor(query);
        Set<UsageHistory.Position> exact = new HashSet<>();
        UsageReport.Cursor next = UsageReport.Cursor.first(query);
        if (!key.isEmpty()) {
            List<UsageReport.Row> rows = UsageReports.pageAt(
                            report, UsageReport.Cursor.first(query.narrowedTo(query.quota(), key)))
                    .usage();
            plans.customersOf(rows).stream().filter(wanted).forEach(found);
            rows.forEach(row -> exact.add(UsageHistory.Position.of(row.count())));
        }
        for (int searched = 0; next != null && searched < MOST_SEARCHED; ) {
            UsageReport.Page page = UsageReports.pageAt(report, next);
            plans.customersOf(page.usage()).stream()
                    .filter(customer -> !exact.contains(
                            UsageHistory.Position.of(customer.row().count())))
                    .filter(wanted)
                    .forEach(found);
            searched += page.usage().size();
            next = page.next();
        }
        return next == null;
    }
}
