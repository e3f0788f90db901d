package io.github.headgate.config;

import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Window;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one item of {@code rate-limits}. */
record RuleReader(SelectorReader selectors, Store defaultStore, boolean redisAvailable) {

    static Store store(Node node, Store otherwise, boolean redisAvailable) {
        Store store = Values.choice(node, Store.class);
        if (store == Store.REDIS && !redisAvailable) {
            node.refuse(
                    "Add the dependency org.springframework.boot:spring-boot-starter-data-redis-reactive, or use local.");
        }
        return Objects.requireNonNullElse(store, otherwise);
    }

    @Nullable
    RateRule read(Node node) {
        int before = node.reading.mistakes().size();
        Node.Block block = node.block(HeadgateSchema.RuleBlock.class);
        Node selectorList = block.get("selectors");
        if (selectorList.entries.isEmpty() || selectorList.isBlank()) {
            selectorList.refuse(
                    "A rule needs selectors. Write [ip] for a budget for each address, or [] for one that all share.");
        }
        List<Selector> keyedBy = selectors.read(selectorList);
        List<Window> windows = windows(block.get("windows"));
        long cost = Values.whole(block.get("cost"), 1, Window.MAX_REQUESTS, 1);
        long smallestBurst = windows.stream().mapToLong(Window::burst).min().orElse(cost);
        if (cost > smallestBurst) {
            block.get("cost")
                    .refuse("No request could ever pass. Lower the cost to " + smallestBurst + ", or raise the burst.");
        }
        Charge charge = charge(block.get("charge"));
        Store store = store(block.get("store"), defaultStore, redisAvailable);
        return node.reading.unlessMistakenSince(before, () -> new RateRule(keyedBy, windows, cost, charge, store));
    }

    private static List<Window> windows(Node list) {
        int before = list.reading.mistakes().size();
        List<Node> items = list.items();
        if ((items.isEmpty() || items.size() > RateRule.MAX_WINDOWS)
                && list.reading.mistakes().size() == before) {
            list.refuse(
                    "A rule needs from 1 to " + RateRule.MAX_WINDOWS + " windows, such as [{requests: 100, per: 1m}].");
        }
        return items.stream().map(RuleReader::window).filter(Objects::nonNull).toList();
    }

    private static @Nullable Window window(Node node) {
        int before = node.reading.mistakes().size();
        Node.Block block = node.block(Window.class);
        for (String required : List.of("requests", "per")) {
            int known = node.reading.mistakes().size();
            if (block.get(required).text() == null && node.reading.mistakes().size() == known) {
                block.get(required).refuse("A window needs both requests and per, as in {requests: 100, per: 1m}.");
            }
        }
        long requests = Values.whole(block.get("requests"), 1, Window.MAX_REQUESTS, 1);
        Duration per = Values.time(block.get("per"), Duration.ofSeconds(1));
        long burst = Values.whole(block.get("burst"), 1, Window.MAX_REQUESTS, requests);
        try {
            return node.reading.unlessMistakenSince(before, () -> new Window(requests, per, burst));
        } catch (IllegalArgumentException outOfRange) {
            block.get(requests > per.toNanos() ? "requests" : "burst")
                    .refuse("Lower this: " + outOfRange.getMessage() + ".");
            return null;
        }
    }

    private static @Nullable Charge charge(Node node) {
        Node.Block block = node.block(HeadgateSchema.ChargeBlock.class);
        Set<Integer> statuses = HttpValues.statuses(block.get("statuses"));
        String costHeader = HttpValues.headerName(block.get("cost-header"));
        return statuses.isEmpty() && costHeader == null ? null : new Charge(statuses, costHeader);
    }
}
