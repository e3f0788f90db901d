package io.github.headgate.internal.settings;

import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.PropertyEntry;
import io.github.headgate.internal.binding.PropertySourceScanner;
import io.github.headgate.internal.binding.ReadContext;
import io.github.headgate.internal.binding.RelaxedNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;

/** Reads {@code headgate-policies} from the metadata of the gateway's routes. */
public final class RouteMetadataReader {

    private static final String KEY = "headgatepolicies";

    private RouteMetadataReader() {}

    /** Takes a list, a comma string, or the map keyed 0, 1 and so on that Spring makes of a YAML list. */
    public static List<String> policies(Map<String, Object> metadata) {
        return metadata.entrySet().stream()
                .filter(entry -> KEY.equals(RelaxedNames.relaxed(entry.getKey())))
                .flatMap(entry -> names(entry.getValue()))
                .toList();
    }

    private static Stream<String> names(@Nullable Object value) {
        if (value instanceof Map<?, ?> indexed) {
            return names(indexed.values());
        }
        if (value instanceof Collection<?> list) {
            return list.stream().flatMap(RouteMetadataReader::names);
        }
        return value == null
                ? Stream.empty()
                : Stream.of(ConfigNode.splitAtCommas(value.toString().strip()))
                        .map(String::strip)
                        .filter(name -> !name.isEmpty());
    }

    /** What the routes declared in the environment say: their ids, by relaxed form, and their lists of policies. */
    record Declared(Map<String, String> ids, List<ConfigNode> policyLists) {

        Set<String> policies() {
            return policyLists.stream()
                    .flatMap(list -> list.entries().stream())
                    .flatMap(entry -> names(entry.value()))
                    .collect(Collectors.toSet());
        }
    }

    static Declared declaredIn(ConfigurableEnvironment environment, Server server, ReadContext context) {
        Map<String, String> ids = new HashMap<>();
        Map<String, List<PropertyEntry>> lists = new LinkedHashMap<>();
        List<PropertyEntry> routes = PropertySourceScanner.under("spring", environment).stream()
                .filter(entry -> routeSteps(entry, server) > 0)
                .toList();
        int winner = routes.stream().mapToInt(PropertyEntry::rank).min().orElse(0);
        for (PropertyEntry entry :
                routes.stream().filter(each -> each.rank() == winner).toList()) {
            int steps = routeSteps(entry, server);
            String field = entry.path().get(steps).name();
            String key = field.equalsIgnoreCase("metadata") && entry.path().size() > steps + 1
                    ? entry.path().get(steps + 1).name()
                    : "";
            if (field.equalsIgnoreCase("id")) {
                ids.put(
                        RelaxedNames.relaxed(entry.value().toString()),
                        entry.value().toString());
            } else if (RelaxedNames.relaxed(key).startsWith("headgate")) {
                String metadata = "spring." + entry.name(steps - 1, ".") + "["
                        + entry.path().get(steps - 1).name() + "].metadata.";
                if (KEY.equals(RelaxedNames.relaxed(key))) {
                    lists.computeIfAbsent(metadata + "headgate-policies", none -> new ArrayList<>())
                            .add(entry.below(steps + 2));
                } else {
                    new ConfigNode(context, metadata + key, List.of(entry.below(steps + 2)))
                            .reject(
                                    "Headgate reads one key in a route's metadata. Write headgate-policies, or HEADGATEPOLICIES in a variable.");
                }
            }
        }
        return new Declared(
                ids,
                lists.entrySet().stream()
                        .map(list -> new ConfigNode(context, list.getKey(), list.getValue()))
                        .toList());
    }

    /** The steps up to and including a route's index; 0 for a property that is not inside a route. */
    private static int routeSteps(PropertyEntry entry, Server server) {
        for (String prefix : server.gatewayPrefixes()) {

            int steps = prefix.split("\\.", -1).length;
            if (entry.path().size() > steps + 1
                    && ("spring." + entry.name(steps, ".")).matches("(?i)" + prefix + "\\.routes(-?map)?")) {
                return steps + 1;
            }
        }
        return 0;
    }
}
