package io.github.headgate.internal.settings;

import io.github.headgate.internal.binding.RelaxedNames;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** Writes the JSON Schema: names and types from {@link SettingsSchema}, and meanings from the reference. */
record JsonSchemaWriter(Map<String, PropertyReference.Row> reference) {

    private static final Map<String, Object> PLACEHOLDER = object("type", "string", "pattern", "\\$\\{");
    private static final Map<String, Object> WINDOW_AS_TEXT =
            object("type", "string", "pattern", "/|per |\\$\\{", "examples", List.of("100/1m"));

    /** The reference describes single properties, so the blocks that hold them are described here. */
    private static final Map<String, String> BLOCKS = Map.ofEntries(
            Map.entry("policies", "The policies, by name."),
            Map.entry("listeners", "Policies for the requests to a port or a host name."),
            Map.entry("services", "Policies for the routes to an upstream."),
            Map.entry("routes", "Policies by route id."),
            Map.entry("consumers", "Known clients by name, with their API keys and policies."),
            Map.entry("rate-limits", "Rules that limit how fast each key may send."),
            Map.entry("windows", "Each as text, such as 100/1m, or as a block. A request must fit in all of them."),
            Map.entry("quotas", "Limits for a calendar period, which outlast a restart."),
            Map.entry("in-flight", "Limits on the requests that one key has running."),
            Map.entry("charge", "Makes a request pay after its response."),
            Map.entry("tokens", "Charges a model's tokens: total, input, output, or a weight for each kind."),
            Map.entry("prices", "What the tokens of each model cost, for charge.money."),
            Map.entry("models", "Prices by model."),
            Map.entry("adaptive", "Scales the policy's rate limits while the upstream suffers."),
            Map.entry("concurrency", "Limits the requests in flight to an upstream."),
            Map.entry("when", "The policy applies only if all of these hold."),
            Map.entry("unless", "The policy does not apply if all of these hold."),
            Map.entry("client", "How a client is recognised."),
            Map.entry("response", "What a client is told."),
            Map.entry("redis", "The shared store. Its connection is set under spring.data.redis."),
            Map.entry("events", "Where each increase of a count is sent, for billing."),
            Map.entry("directory", "Where other consumers are looked up."),
            Map.entry("usage", "What is kept of the use of quotas."));

    Map<String, Object> write() {
        return object(
                "$schema",
                "http://json-schema.org/draft-07/schema#",
                "title",
                "Headgate's configuration",
                "properties",
                object("headgate", of("headgate", SettingsSchema.class)));
    }

    private Map<String, Object> of(String property, Type type) {
        if (property.equals("headgate.limit")) {
            Map<String, Object> window =
                    of("headgate.policies.NAME.rate-limits[0].windows[0]", SettingsSchema.WindowBlock.class);
            return anyOf(window, object("type", "array", "items", window));
        }
        if (type instanceof ParameterizedType container) {
            Type[] arguments = container.getActualTypeArguments();
            Map<String, Object> item =
                    of(property + (arguments.length == 2 ? ".NAME" : "[0]"), arguments[arguments.length - 1]);
            if (arguments.length == 2) {
                // A dot may be part of the name, or lead inside.
                return object("type", "object", "patternProperties", object("\\.", true), "additionalProperties", item);
            }
            // A list of values may also be one value with commas.
            return object(
                    "type",
                    "object".equals(item.get("type")) ? "array" : List.of("array", "string", "number", "boolean"),
                    "items",
                    item);
        }
        Class<?> plain = ClassUtils.resolvePrimitiveIfNecessary((Class<?>) type);
        if (plain == SettingsSchema.WindowBlock.class) {
            return anyOf(WINDOW_AS_TEXT, block(property, plain));
        } else if (plain == SettingsSchema.TokensBlock.class) {
            return anyOf(object("enum", List.of("total", "input", "output")), block(property, plain), PLACEHOLDER);
        } else if (plain.isRecord()) {
            return block(property, plain);
        } else if (plain.isEnum()) {
            return anyOf(
                    object(
                            "enum",
                            Stream.of(plain.getEnumConstants())
                                    .map(constant -> ((Enum<?>) constant)
                                            .name()
                                            .toLowerCase(Locale.ROOT)
                                            .replace('_', '-'))
                                    .toList()),
                    PLACEHOLDER);
        } else if (plain == Duration.class) {
            return object("type", "string", "examples", List.of("30s"));
        } else if (plain == Boolean.class || Number.class.isAssignableFrom(plain)) {
            return anyOf(
                    object("type", plain == Boolean.class ? "boolean" : plain == Double.class ? "number" : "integer"),
                    PLACEHOLDER);
        }
        return object("type", List.of("string", "number", "boolean"));
    }

    private Map<String, Object> block(String property, Class<?> record) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (RecordComponent field : record.getRecordComponents()) {
            String name = RelaxedNames.dashed(field.getName());
            Map<String, Object> schema = object("description", describe(property + "." + name, name));
            schema.putAll(of(property + "." + name, field.getGenericType()));
            fields.put(name, schema);
        }
        // Spring also takes dotted names, camel case and underscores. Those pass unchecked.
        return object(
                "type",
                "object",
                "properties",
                fields,
                "patternProperties",
                object("[._A-Z]", true),
                "additionalProperties",
                false);
    }

    private String describe(String property, String name) {
        PropertyReference.Row row = reference.get(property);
        if (row == null) {
            return Objects.requireNonNull(BLOCKS.get(name), property);
        }
        String text;
        if (property.matches(".*\\.(when|unless)\\..*")) {
            text = (name.equals("ignore-case") ? "True " : "Matches ") + row.meaning() + ". Example: " + row.initial()
                    + ".";
        } else if (row.initial().isEmpty()) {
            text = row.meaning();
        } else {
            text = row.meaning()
                    + (row.initial().equals("required") ? " Required." : " Default: " + row.initial() + ".");
        }
        return text.replaceAll("\\[([^]]+)]\\([^)]+\\)", "$1").replace("`", "");
    }

    private static Map<String, Object> anyOf(Object... choices) {
        return object("anyOf", List.of(choices));
    }

    /** From names and values in turn, and in that order. */
    private static Map<String, Object> object(Object... pairs) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            object.put((String) pairs[i], pairs[i + 1]);
        }
        return object;
    }
}
