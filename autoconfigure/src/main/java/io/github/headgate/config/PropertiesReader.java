package io.github.headgate.config;

import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/** Reads {@code headgate.*} in one pass. */
public final class PropertiesReader {

    private static final Set<String> CREDENTIAL_HEADERS = Set.of("authorization", "proxy-authorization", "cookie");

    private PropertiesReader() {}

    /** Reads one top-level switch. A value that is no boolean gives the default, and {@link #read} gets to report it. */
    public static boolean isOn(Environment environment, String property, boolean otherwise) {
        String text = Binder.get(environment)
                .bind("headgate." + property, String.class)
                .orElse("");
        return Values.flag(
                new Node(new Reading(environment), "", List.of(new Entry(List.of(), text, 0, false, null))), otherwise);
    }

    /**
     * Checks everything, and fills in the defaults.
     *
     * @throws InvalidConfigurationException with every mistake found
     */
    public static HeadgateProperties read(ConfigurableEnvironment environment, Surroundings surroundings) {
        Reading reading = new Reading(environment);
        Node rootNode = new Node(reading, "headgate", Entries.under("headgate", environment));
        Node.Block root = rootNode.block(HeadgateSchema.class);
        RouteMetadata.Declared routes = RouteMetadata.declaredIn(environment, reading);
        Values.flag(root.get("enabled"));

        Map<String, Node> policyNodes =
                NamedNodes.blocks(root.get("policies"), HeadgateSchema.PolicyBlock.class, spellings(rootNode, routes));
        PolicyNames names = new PolicyNames(policyNodes.keySet());
        SelectorReader selectors = new SelectorReader(surroundings.keyResolverBeans());
        Store store = RuleReader.store(root.get("store"), Store.LOCAL, surroundings.redisAvailable());
        PolicyReader policyReader =
                new PolicyReader(names, new RuleReader(selectors, store, surroundings.redisAvailable()));
        List<Policy> policies = policyNodes.entrySet().stream()
                .map(named -> policyReader.read(named.getKey(), named.getValue()))
                .filter(Objects::nonNull)
                .toList();
        PolicyReader.checkReplacements(policies, policyNodes);
        AttachmentsReader levels = new AttachmentsReader(root, names, routes.ids());
        routes.policyLists().forEach(names::checkExact);

        HeadgateProperties.Client client = client(root.get("client"));
        int maxKeys =
                (int) Values.whole(root.get("max-keys"), 1, PolicySet.LARGEST_MAX_KEYS, PolicySet.DEFAULT_MAX_KEYS);
        HeadgateProperties properties = new HeadgateProperties(
                new PolicySet(policies, levels.attachments, maxKeys, reveal(root.get("reveal"), selectors, client)),
                List.copyOf(levels.listeners),
                Map.copyOf(levels.serviceUris),
                Map.copyOf(levels.apiKeyOwners),
                client,
                response(root.get("response")),
                failureStatuses(root.get("failure-statuses")),
                (int) Values.whole(
                        root.get("filter-order"),
                        Integer.MIN_VALUE,
                        Integer.MAX_VALUE - 3L,
                        HeadgateProperties.DEFAULT_FILTER_ORDER),
                Values.flag(root.get("migrate-request-rate-limiter"), false),
                store,
                redis(root.get("redis")));
        reading.throwIfMistaken();
        return properties;
    }

    /** A variable's name loses its case and dashes, so a policy defined there is spelled as what attaches it spells it. */
    private static Map<String, String> spellings(Node root, RouteMetadata.Declared routes) {
        Stream<Entry> attaching = root.entries.stream()
                .filter(entry -> entry.path().stream()
                        .skip(Math.max(0, entry.path().size() - 2))
                        .anyMatch(step -> Names.relaxed(step.name()).endsWith("policies")));
        return Stream.concat(attaching, routes.policyLists().stream().flatMap(list -> list.entries.stream()))
                .flatMap(entry -> Stream.of(entry.value().toString().split("[\\s,\\[\\]]+")))
                .collect(Collectors.toMap(Names::relaxed, name -> name, (first, second) -> first));
    }

    private static HeadgateProperties.Client client(Node node) {
        Node.Block block = node.block(HeadgateSchema.ClientBlock.class);
        return new HeadgateProperties.Client(
                List.copyOf(Values.each(block.get("trusted-proxies"), HttpValues::cidr)),
                Objects.requireNonNullElse(HttpValues.headerName(block.get("address-header")), "X-Forwarded-For"),
                (int) Values.whole(block.get("ipv6-prefix"), 1, 128, 64),
                Objects.requireNonNullElse(HttpValues.headerName(block.get("api-key-header")), "X-API-Key"));
    }

    private static HeadgateProperties.Response response(Node node) {
        Node.Block block = node.block(HeadgateSchema.ResponseBlock.class);
        Node headers = block.get("headers");
        return new HeadgateProperties.Response(
                isLeftOut(headers)
                        ? Set.of(HeadgateProperties.HeaderStyle.X_RATELIMIT)
                        : Set.copyOf(Values.each(
                                headers, item -> Values.choice(item, HeadgateProperties.HeaderStyle.class))),
                (int) Values.whole(block.get("limited-status"), 400, 599, 429),
                (int) Values.whole(block.get("shed-status"), 400, 599, 503));
    }

    private static Set<Integer> failureStatuses(Node list) {
        return isLeftOut(list)
                ? IntStream.concat(IntStream.of(429), IntStream.rangeClosed(500, 599))
                        .boxed()
                        .collect(Collectors.toUnmodifiableSet())
                : Set.copyOf(HttpValues.statuses(list));
    }

    /** For a list whose default is not empty, so that a blank could mean either. */
    private static boolean isLeftOut(Node list) {
        if (list.isBlank()) {
            list.refuse("This is blank. Write [] for none, or remove it to get the default.");
        }
        return list.entries.isEmpty();
    }

    private static Set<Selector> reveal(Node list, SelectorReader selectors, HeadgateProperties.Client client) {
        return Set.copyOf(Values.each(list, item -> {
            Selector selector = selectors.selector(item);
            if (selector != null
                    && selector.kind() == Selector.Kind.HEADER
                    && (CREDENTIAL_HEADERS.contains(selector.name())
                            || selector.name().equalsIgnoreCase(client.apiKeyHeader()))) {
                item.refuse(
                        "This header holds credentials, which are never shown. Remove it; the credential selector shows the consumer's name.");
            }
            return selector;
        }));
    }

    private static RedisOptions redis(Node node) {
        Node.Block block = node.block(HeadgateSchema.RedisBlock.class);
        String prefix = Values.parse(
                block.get("key-prefix"),
                "Use up to 64 letters, digits, dots, colons, dashes and underscores.",
                text -> text.matches("[\\w.:-]{1,64}") ? text : null);
        RedisOptions defaults = RedisOptions.DEFAULTS;
        return new RedisOptions(
                Objects.requireNonNullElse(prefix, defaults.keyPrefix()),
                Values.time(block.get("timeout"), defaults.timeout()),
                Values.choice(block.get("on-failure"), defaults.onFailure()));
    }
}
