package io.github.headgate.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;

/** The policies that routes name in their own metadata. */
public final class RouteMetadata {

    private static final String KEY = "headgatepolicies";

    private RouteMetadata() {}

    /** Takes a list, a comma string, or the map keyed 0, 1 and so on that Spring makes of a YAML list. */
    public static List<String> policies(Map<String, Object> metadata) {
        return metadata.entrySet().stream()
                .filter(entry -> KEY.equals(Names.relaxed(entry.getKey())))
                .flatMap(entry -> names(entry.getValue()))
                .toList();
    }

    private static Stream<String> names(@Nullable Object value) {
        if (value instanceof Map<?, ?> indexed) {
            return names(indexed.values());
        }
        if (value instanceof Collection<?> list) {
            return list.stream().flatMap(RouteMetadata::names);
        }
        return value == null
                ? Stream.empty()
                : Stream.of(Node.splitAtCommas(value.toString().strip()))
                        .map(String::strip)
                        .filter(name -> !name.isEmpty());
    }

    /** What the routes declared in the environment say: their ids, by relaxed form, and their lists of policies. */
    record Declared(Map<String, String> ids, List<Node> policyLists) {}

    static Declared declaredIn(ConfigurableEnvironment environment, Reading reading) {
        Map<String, String> ids = new HashMap<>();
        Map<String, List<Entry>> lists = new LinkedHashMap<>();
        List<Entry> routes = Entries.under("spring", environment).stream()
                .filter(entry -> routeSteps(entry) > 0)
                .toList();
        int winner = routes.stream().mapToInt(Entry::rank).min().orElse(0);
        for (Entry entry : routes.stream().filter(each -> each.rank() == winner).toList()) {
            int steps = routeSteps(entry);
            String field = entry.path().get(steps).name();
            String key = field.equalsIgnoreCase("metadata") && entry.path().size() > steps + 1
                    ? entry.path().get(steps + 1).name()
                    : "";
            if (field.equalsIgnoreCase("id")) {
                ids.put(Names.relaxed(entry.value().toString()), entry.value().toString());
            } else if (Names.relaxed(key).startsWith("headgate")) {
                String metadata = "spring." + entry.name(steps - 1, ".") + "["
                        + entry.path().get(steps - 1).name() + "].metadata.";
                if (KEY.equals(Names.relaxed(key))) {
                    lists.computeIfAbsent(metadata + "headgate-policies", none -> new ArrayList<>())
                            .add(entry.below(steps + 2));
                } else {
                    new Node(reading, metadata + key, List.of(entry.below(steps + 2)))
                            .refuse(
                                    "Headgate reads one key in a route's metadata. Write headgate-policies, or HEADGATEPOLICIES in a variable.");
                }
            }
        }
        return new Declared(
                ids,
                lists.entrySet().stream()
                        .map(list -> new Node(reading, list.getKey(), list.getValue()))
                        .toList());
    }

    /** The steps up to and including a route's index; 0 for a property that is not inside a route. */
    private static int routeSteps(Entry entry) {
        for (String prefix : List.of("cloud.gateway.server.webflux.routes", "cloud.gateway.routes")) {
            int steps = prefix.split("\\.", -1).length;
            if (entry.path().size() > steps + 1 && entry.name(steps, ".").equalsIgnoreCase(prefix)) {
                return steps + 1;
            }
        }
        return 0;
    }
}
