package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.HttpValueParsers;
import io.github.headgate.internal.binding.MapSplitter;
import io.github.headgate.internal.binding.PropertyEntry;
import io.github.headgate.internal.binding.ValueParsers;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Reads the listeners, services, routes and consumers: the policies of each, and its ports, URIs or API keys. */
final class AttachmentsReader {

    final List<Settings.Listener> listeners = new ArrayList<>();
    final List<Settings.NamedRoute> namedRoutes = new ArrayList<>();
    final Map<String, List<URI>> serviceUris = new LinkedHashMap<>();
    final Map<String, String> apiKeyOwners = new HashMap<>();

    /** By name, for the reader of their plans. */
    final Map<String, ConfigNode.Block> consumers = new LinkedHashMap<>();

    final Attachments attachments;

    private final Server server;
    private final PolicyReferenceReader names;
    private final Map<URI, String> uriOwners = new HashMap<>();

    /**
     * @param routeIds the ids of the declared routes, by their relaxed form
     * @param alsoGlobal policies that are global without being listed
     */
    AttachmentsReader(
            ConfigNode.Block root,
            Server server,
            PolicyReferenceReader names,
            Map<String, String> routeIds,
            List<String> alsoGlobal) {
        this.server = server;
        this.names = names;
        this.attachments = new Attachments(
                Stream.concat(names.read(root.get("global-policies")).stream(), alsoGlobal.stream())
                        .toList(),
                level(root.get("listeners"), SettingsSchema.ListenerBlock.class, Map.of(), this::listener),
                level(root.get("services"), SettingsSchema.ServiceBlock.class, Map.of(), this::service),
                level(root.get("routes"), SettingsSchema.RouteBlock.class, routeIds, this::route),
                level(root.get("consumers"), SettingsSchema.ConsumerBlock.class, Map.of(), this::consumer));
    }

    private Map<String, List<String>> level(
            ConfigNode map,
            Class<?> schema,
            Map<String, String> spellings,
            BiConsumer<String, ConfigNode.Block> readRest) {
        Map<String, List<String>> policies = new HashMap<>();
        MapSplitter.blocks(map, schema, spellings).forEach((name, node) -> {
            ConfigNode.Block block = node.block(schema);
            readRest.accept(name, block);
            policies.put(name, names.read(block.get("policies")));
        });
        return policies;
    }

    private void listener(String name, ConfigNode.Block block) {
        int before = block.get("port").mistakeCount();
        int port = (int) ValueParsers.wholeNumber(block.get("port"), 1, 65_535, 0);
        Set<String> hosts = Set.copyOf(ValueParsers.each(block.get("hosts"), HttpValueParsers::hostName));
        if (port == 0 && hosts.isEmpty() && block.get("port").mistakeCount() == before) {
            block.get("port")
                    .reject("A listener needs a port, hosts, or both. For all requests, use headgate.global-policies.");
        }
        listeners.add(new Settings.Listener(name, port == 0 ? null : port, hosts));
    }

    private void service(String name, ConfigNode.Block block) {
        serviceUris.put(name, ValueParsers.each(block.get("uris"), item -> {
            URI uri = HttpValueParsers.upstream(item);
            String owner = uri == null ? null : uriOwners.putIfAbsent(uri.resolve("/"), name);
            if (owner != null && !owner.equals(name)) {
                item.reject("Service '" + owner + "' has this uri too. Keep it in one of them.");
            }
            return uri;
        }));
    }

    private void route(String name, ConfigNode.Block block) {
        List<String> paths = ConditionsReader.anyOf(block.get("paths"), HttpValueParsers::pathPattern);
        List<String> methods = ConditionsReader.anyOf(block.get("methods"), HttpValueParsers::method);
        if (paths.isEmpty() && methods.isEmpty()) {
            return;
        }
        if (!server.isService()) {
            block.get(paths.isEmpty() ? "methods" : "paths")
                    .reject(
                            "This is " + server
                                    + ", whose own predicates choose the route. Move this to the route's predicates, or to a policy's when.");
        }
        namedRoutes.add(new Settings.NamedRoute(name, paths, Set.copyOf(methods)));
    }

    private void consumer(String name, ConfigNode.Block block) {
        consumers.put(name, block);
        ValueParsers.each(block.get("api-keys"), item -> {
            String key = item.text();
            PropertyEntry entry = item.entries().get(0);
            if (key != null && item.context().mayHaveBeenConverted(entry)) {
                item.reject("This key was read as a number, which may have changed it. Put it in quotes.");
            }
            if (key != null && !key.matches("\\p{Print}+")) {
                item.reject("No header could carry this key. Write it in plain ASCII, with no curly quotes.");
            }
            String owner = key == null ? null : apiKeyOwners.putIfAbsent(Sha256.hex(key), name);
            if (owner != null && !owner.equals(name)) {
                item.reject("Consumer '" + owner + "' has this key too. Give each a key of its own.");
            }
            return key;
        });
    }
}
