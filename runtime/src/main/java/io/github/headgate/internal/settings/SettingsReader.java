package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.HttpValueParsers;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.MapSplitter;
import io.github.headgate.internal.binding.PropertyEntry;
import io.github.headgate.internal.binding.PropertySourceScanner;
import io.github.headgate.internal.binding.ReadContext;
import io.github.headgate.internal.binding.RelaxedNames;
import io.github.headgate.internal.binding.ValueParsers;
import java.util.LinkedHashMap;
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

/** Reads all of {@code headgate.*} in one pass: the general settings itself, and the rest through the other readers. */
public final class SettingsReader {

    private static final Set<String> CREDENTIAL_HEADERS = Set.of("authorization", "proxy-authorization", "cookie");

    private SettingsReader() {}

    /** Reads one top-level switch. A value that is no boolean gives the default; {@link #read} reports it. */
    public static boolean isOn(Environment environment, String property, boolean otherwise) {
        String text = Binder.get(environment)
                .bind("headgate." + property, String.class)
                .orElse("");
        return ValueParsers.flag(
                new ConfigNode(
                        new ReadContext(environment), "", List.of(new PropertyEntry(List.of(), text, 0, false, null))),
                otherwise);
    }

    /**
     * Checks everything, and fills in the defaults.
     *
     * @throws InvalidConfigurationException with every mistake found
     */
    public static Settings read(ConfigurableEnvironment environment, Surroundings surroundings) {
        ReadContext context = new ReadContext(environment);
        ConfigNode rootNode = new ConfigNode(
                context, "headgate", PropertySourceScanner.under("headgate", SettingsSchema.class, environment));
        ConfigNode.Block root = rootNode.block(SettingsSchema.class);
        RouteMetadataReader.Declared routes =
                RouteMetadataReader.declaredIn(environment, surroundings.server(), context);
        ValueParsers.flag(root.get("enabled"));

        Map<String, ConfigNode> policyNodes = new LinkedHashMap<>(MapSplitter.blocks(
                root.get("policies"), SettingsSchema.PolicyBlock.class, spellings(rootNode, routes)));
        List<String> shorthands = Shorthands.expand(root, policyNodes);
        PolicyReferenceReader names = new PolicyReferenceReader(policyNodes.keySet());
        SelectorReader selectors = new SelectorReader(surroundings.keyResolverBeans());
        Store store = RateRuleReader.store(root.get("store"), Store.LOCAL, surroundings.redisAvailable());
        Prices prices = PricesReader.read(root.get("prices"));
        RateRuleReader rules = new RateRuleReader(selectors, store, surroundings.redisAvailable(), prices);
        QuotaReader quotas = new QuotaReader(rules);
        int filterOrder = (int) ValueParsers.wholeNumber(
                root.get("filter-order"), Integer.MIN_VALUE, Integer.MAX_VALUE - 3L, Settings.DEFAULT_FILTER_ORDER);
        PolicyReader policyReader = new PolicyReader(names, rules, quotas, filterOrder, surroundings.server());
        List<Policy> policies = policyNodes.entrySet().stream()
                .map(named -> policyReader.read(named.getKey(), named.getValue()))
                .filter(Objects::nonNull)
                .toList();
        quotas.checkCosts();
        PolicyReader.checkReplacements(policies, policyNodes);
        AttachmentsReader levels = new AttachmentsReader(root, surroundings.server(), names, routes.ids(), shorthands);
        routes.policyLists().forEach(names::checkExact);
        checkAnnotations(surroundings, names, context);

        ClientReader clientReader = new ClientReader(root.get("client"));
        Settings.Client client = clientReader.client;
        int maxKeys = (int) ValueParsers.wholeNumber(
                root.get("max-keys"), 1, PolicySet.LARGEST_MAX_KEYS, PolicySet.DEFAULT_MAX_KEYS);
        Settings settings = new Settings(
                new PolicySet(
                        policies, levels.attachments, maxKeys, reveal(root.get("reveal"), selectors, client), prices),
                surroundings.server(),
                List.copyOf(levels.listeners),
                List.copyOf(levels.namedRoutes),
                Map.copyOf(levels.serviceUris),
                Map.copyOf(levels.apiKeyOwners),
                client,
                response(root.get("response")),
                failureStatuses(root.get("failure-statuses")),
                filterOrder,
                ValueParsers.flag(root.get("migrate-request-rate-limiter"), false),
                store,
                redis(root.get("redis")),
                PlanReader.consumers(levels.consumers, quotas),
                PlanReader.directory(root.get("directory")),
                PlanReader.usage(root.get("usage")));
        clientReader.checkAddresses(settings.policySet(), routes.policies(), environment, surroundings);
        if (surroundings.server() != Server.WEBFLUX_GATEWAY) {
            refuseIf(
                    filterOrder != Settings.DEFAULT_FILTER_ORDER,
                    root.get("filter-order"),
                    "has global filters to stand among",
                    surroundings.server());
            refuseIf(
                    settings.migrateRequestRateLimiter(),
                    root.get("migrate-request-rate-limiter"),
                    "has a RequestRateLimiter",
                    surroundings.server());
        }
        context.throwIfAnyMistake();
        return settings;
    }

    static void refuseIf(boolean set, ConfigNode property, String what, Server server) {
        if (set) {
            property.reject("Only the WebFlux gateway " + what + ", and this is " + server + ". Remove this.");
        }
    }

    private static void checkAnnotations(Surroundings surroundings, PolicyReferenceReader names, ReadContext context) {
        surroundings.annotated().forEach((policy, place) -> {
            ConfigNode annotation = new ConfigNode(
                    context, "@Limited on " + place, List.of(new PropertyEntry(List.of(), policy, 0, false, null)));
            if (surroundings.server().isService()) {
                names.checkExact(annotation);
            } else {
                annotation.reject(
                        "In a gateway, a controller is no route. Attach the policy globally, with the controller's paths under when.");
            }
        });
    }

    /**
     * Policy names as the lists that attach them spell them, by relaxed name. A policy that is defined only in environment
     * variables takes its name from here, because a variable's name has no case or dashes.
     */
    private static Map<String, String> spellings(ConfigNode root, RouteMetadataReader.Declared routes) {
        Stream<PropertyEntry> attaching = root.entries().stream()
                .filter(entry -> entry.path().stream()
                        .skip(Math.max(0, entry.path().size() - 2))
                        .anyMatch(step -> RelaxedNames.relaxed(step.name()).endsWith("policies")));
        return Stream.concat(attaching, routes.policyLists().stream().flatMap(list -> list.entries().stream()))
                .flatMap(entry -> Stream.of(entry.value().toString().split("[\\s,\\[\\]]+")))
                .collect(Collectors.toMap(RelaxedNames::relaxed, name -> name, (first, second) -> first));
    }

    private static Settings.Response response(ConfigNode node) {
        ConfigNode.Block block = node.block(SettingsSchema.ResponseBlock.class);
        ConfigNode headers = block.get("headers");
        return new Settings.Response(
                isLeftOut(headers)
                        ? Set.of(Settings.HeaderStyle.X_RATELIMIT)
                        : Set.copyOf(ValueParsers.each(
                                headers, item -> ValueParsers.choice(item, Settings.HeaderStyle.class))),
                (int) ValueParsers.wholeNumber(block.get("limited-status"), 400, 599, 429),
                (int) ValueParsers.wholeNumber(block.get("shed-status"), 400, 599, 503));
    }

    private static Set<Integer> failureStatuses(ConfigNode list) {
        return isLeftOut(list)
                ? IntStream.concat(IntStream.of(429), IntStream.rangeClosed(500, 599))
                        .boxed()
                        .collect(Collectors.toUnmodifiableSet())
                : Set.copyOf(HttpValueParsers.statuses(list));
    }

    /** Also reports a blank list, which could mean either "none" or the default. */
    private static boolean isLeftOut(ConfigNode list) {
        if (list.isBlank()) {
            list.reject("This is blank. Write [] for none, or remove it to get the default.");
        }
        return list.entries().isEmpty();
    }

    private static Set<Selector> reveal(ConfigNode list, SelectorReader selectors, Settings.Client client) {
        return Set.copyOf(ValueParsers.each(list, item -> {
            Selector selector = selectors.selector(item);
            if (selector != null
                    && selector.kind() == Selector.Kind.HEADER
                    && (CREDENTIAL_HEADERS.contains(selector.name())
                            || client.apiKeyHeaders().stream().anyMatch(selector.name()::equalsIgnoreCase))) {
                item.reject(
                        "This header holds credentials, which are never shown. Remove it; the credential selector shows the consumer's name.");
            }
            if (selector != null && selector.kind() == Selector.Kind.COOKIE) {
                item.reject("A cookie may be a credential, so none is ever shown. Remove it.");
            }
            return selector;
        }));
    }

    private static RedisOptions redis(ConfigNode node) {
        ConfigNode.Block block = node.block(SettingsSchema.RedisBlock.class);
        String prefix = ValueParsers.parse(
                block.get("key-prefix"),
                "Use up to 64 letters, digits, dots, colons, dashes and underscores.",
                text -> text.matches("[\\w.:-]{1,64}") ? text : null);
        RedisOptions defaults = RedisOptions.DEFAULTS;
        return new RedisOptions(
                Objects.requireNonNullElse(prefix, defaults.keyPrefix()),
                ValueParsers.duration(block.get("timeout"), defaults.timeout()),
                ValueParsers.choice(block.get("on-failure"), defaults.onFailure()));
    }
}
