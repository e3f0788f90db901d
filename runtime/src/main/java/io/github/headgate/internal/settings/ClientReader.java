package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.HttpValueParsers;
import io.github.headgate.internal.binding.PropertyEntry;
import io.github.headgate.internal.binding.ValueParsers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Reads {@code headgate.client}, and refuses a set-up in which a limit would count by the wrong address. */
final class ClientReader {

    private static final String STRATEGY = "server.forward-headers-strategy";

    final Settings.Client client;
    private final ConfigNode proxies;

    ClientReader(ConfigNode node) {
        ConfigNode.Block block = node.block(SettingsSchema.ClientBlock.class);
        proxies = block.get("trusted-proxies");
        List<String> keyHeaders = ValueParsers.each(block.get("api-key-header"), HttpValueParsers::headerName);
        client = new Settings.Client(
                trustedProxies(proxies),
                !proxies.values().isEmpty(),
                Objects.requireNonNullElse(HttpValueParsers.headerName(block.get("address-header")), "X-Forwarded-For"),
                (int) ValueParsers.wholeNumber(block.get("ipv6-prefix"), 1, 128, 64),
                keyHeaders.isEmpty() ? List.of("X-API-Key") : keyHeaders,
                ValueParsers.parse(
                        block.get("group-claim"),
                        "Write the name of one claim, such as org_id.",
                        text -> text.matches("[^\\s,]+") ? text : null),
                consumerHeader(block.get("consumer-header")));
    }

    private static @Nullable String consumerHeader(ConfigNode node) {
        String name = HttpValueParsers.headerName(node);
        if (name != null && name.matches("(?i)host|connection|upgrade|transfer-encoding|content-.*")) {
            node.reject("HTTP needs this header for itself. Name one of your own, such as X-Consumer.");
        }
        return name;
    }

    private static List<String> trustedProxies(ConfigNode list) {
        List<String> ranges = new ArrayList<>();
        List<ConfigNode> items = list.values();
        for (ConfigNode item : items) {
            String text = Objects.requireNonNullElse(item.text(), "");
            if (text.equalsIgnoreCase("private")) {
                ranges.addAll(Settings.Client.PRIVATE_RANGES);
            } else if (text.equalsIgnoreCase("none")) {
                if (items.size() > 1) {
                    item.reject("This says that there is no proxy, but the list has more. Remove one or the other.");
                }
            } else if (text.matches("[\\p{Alpha}][\\p{Alnum}.-]*")) {
                item.reject(
                        "Write private, none, an address or a CIDR range such as 10.0.0.0/8. Names are not looked up.");
            } else {
                Optional.ofNullable(HttpValueParsers.cidr(item)).ifPresent(ranges::add);
            }
        }
        return List.copyOf(ranges);
    }

    /** @param namedByRoutes the policies in the metadata of the declared routes */
    void checkAddresses(PolicySet set, Set<String> namedByRoutes, Environment environment, Surroundings surroundings) {
        Set<String> named = new HashSet<>(namedByRoutes);
        named.addAll(surroundings.annotated().keySet());
        String policy = firstThatCountsByAddress(set, named).orElse(null);
        if (policy == null) {
            return;
        }
        String strategy =
                Binder.get(environment).bind(STRATEGY, String.class).orElse("").strip();
        CloudPlatform platform = CloudPlatform.getActive(environment);
        boolean onPlatform = platform != null && platform.isUsingForwardHeaders();
        if (!client.proxiesDeclared() && (onPlatform || !(strategy.isEmpty() || strategy.equalsIgnoreCase("none")))) {
            proxies.reject("Policy '" + policy + "' can count by address, and "
                    + (onPlatform ? "the platform is " + platform : STRATEGY + " is " + strategy)
                    + ", so all clients may share the address of a load balancer. Set this to private if your proxies"
                    + " have private addresses, to their CIDR ranges, or to none if clients connect directly.");
        }
        boolean serverReadsHeaders = (strategy.isEmpty() ? onPlatform : strategy.equalsIgnoreCase("native"))
                || Stream.of("remote-ip-header", "protocol-header")
                        .anyMatch(name -> environment.containsProperty("server.tomcat.remoteip." + name));
        if (serverReadsHeaders && surroundings.servletContainer()) {
            PropertyEntry value = new PropertyEntry(List.of(), strategy, 0, false, null);
            new ConfigNode(proxies.context(), STRATEGY, strategy.isEmpty() ? List.of() : List.of(value))
                    .reject(
                            "The servlet container takes the client's address from a header before Headgate sees the real"
                                    + " one, so a client could escape policy '" + policy
                                    + "'. Set this to framework, and remove"
                                    + " any server.tomcat.remoteip properties.");
        }
    }

    /** A consumer's own policies meet only requests that have one. */
    private static Optional<String> firstThatCountsByAddress(PolicySet set, Set<String> namedByRoutes) {
        Attachments attachments = set.attachments();
        Set<String> forAnybody = new HashSet<>(namedByRoutes);
        forAnybody.addAll(attachments.global());
        Stream.of(attachments.listeners(), attachments.services(), attachments.routes())
                .forEach(level -> level.values().forEach(forAnybody::addAll));
        boolean allHaveConsumers = set.policies().stream()
                .anyMatch(policy -> attachments.global().contains(policy.name()) && alwaysRequiresConsumer(policy));
        return set.policies().stream()
                .filter(policy -> !policy.dryRun())
                .filter(policy -> fallsBackOnAddress(
                        policy, allHaveConsumers || !forAnybody.contains(policy.name()) || isOnlyForConsumers(policy)))
                .map(Policy::name)
                .findFirst();
    }

    private static boolean alwaysRequiresConsumer(Policy policy) {
        return policy.requireConsumer()
                && !policy.dryRun()
                && policy.when().isEmpty()
                && policy.unless().isEmpty();
    }

    private static boolean isOnlyForConsumers(Policy policy) {
        return policy.requireConsumer()
                || (policy.when().testConsumer()
                        && !Boolean.FALSE.equals(policy.when().authenticated()));
    }

    private static boolean fallsBackOnAddress(Policy policy, boolean hasConsumer) {
        return policy.keyedLimits()
                .map(limit -> limit.selectors())
                .flatMap(Collection::stream)
                .anyMatch(selector -> !Selector.areCommon(List.of(selector))
                        && !(hasConsumer && selector.kind().namesConsumer()));
    }
}
