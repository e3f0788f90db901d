package io.github.headgate.config;

import io.github.headgate.core.policy.Attachments;
import io.github.headgate.core.policy.Sha256;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Reads the four named levels that policies attach to, and what tells their members apart. */
final class AttachmentsReader {

    final List<HeadgateProperties.Listener> listeners = new ArrayList<>();
    final Map<String, List<URI>> serviceUris = new LinkedHashMap<>();
    final Map<String, String> apiKeyOwners = new HashMap<>();
    final Attachments attachments;

    private final PolicyNames names;
    private final Map<URI, String> uriOwners = new HashMap<>();

    /** @param routeIds the ids of the declared routes, by their relaxed form */
    AttachmentsReader(Node.Block root, PolicyNames names, Map<String, String> routeIds) {
        this.names = names;
        this.attachments = new Attachments(
                names.read(root.get("global-policies")),
                level(root.get("listeners"), HeadgateSchema.ListenerBlock.class, Map.of(), this::listener),
                level(root.get("services"), HeadgateSchema.ServiceBlock.class, Map.of(), this::service),
                level(root.get("routes"), HeadgateSchema.RouteBlock.class, routeIds, (id, block) -> {}),
                level(root.get("consumers"), HeadgateSchema.ConsumerBlock.class, Map.of(), this::consumer));
    }

    private Map<String, List<String>> level(
            Node map, Class<?> schema, Map<String, String> spellings, BiConsumer<String, Node.Block> readRest) {
        Map<String, List<String>> policies = new HashMap<>();
        NamedNodes.blocks(map, schema, spellings).forEach((name, node) -> {
            Node.Block block = node.block(schema);
            readRest.accept(name, block);
            policies.put(name, names.read(block.get("policies")));
        });
        return policies;
    }

    private void listener(String name, Node.Block block) {
        int before = block.get("port").reading.mistakes().size();
        int port = (int) Values.whole(block.get("port"), 1, 65_535, 0);
        Set<String> hosts = Set.copyOf(Values.each(block.get("hosts"), HttpValues::hostName));
        if (port == 0 && hosts.isEmpty() && block.get("port").reading.mistakes().size() == before) {
            block.get("port")
                    .refuse("A listener needs a port, hosts, or both. For all requests, use headgate.global-policies.");
        }
        listeners.add(new HeadgateProperties.Listener(name, port == 0 ? null : port, hosts));
    }

    private void service(String name, Node.Block block) {
        serviceUris.put(name, Values.each(block.get("uris"), item -> {
            URI uri = HttpValues.upstream(item);
            String owner = uri == null ? null : uriOwners.putIfAbsent(uri.resolve("/"), name);
            if (owner != null && !owner.equals(name)) {
                item.refuse("Service '" + owner + "' has this uri too. Keep it in one of them.");
            }
            return uri;
        }));
    }

    private void consumer(String name, Node.Block block) {
        Values.each(block.get("api-keys"), item -> {
            String key = item.text();
            Entry entry = item.entries.get(0);
            if (key != null
                    && !(entry.value() instanceof CharSequence)
                    && item.reading.yaml().scalar(entry) == null) {
                item.refuse("This key was read as a number, which may have changed it. Put it in quotes.");
            }
            if (key != null && !key.matches("\\p{Print}+")) {
                item.refuse("No header could carry this key. Write it in plain ASCII, with no curly quotes.");
            }
            String owner = key == null ? null : apiKeyOwners.putIfAbsent(Sha256.hex(key), name);
            if (owner != null && !owner.equals(name)) {
                item.refuse("Consumer '" + owner + "' has this key too. Give each a key of its own.");
            }
            return key;
        });
    }
}
