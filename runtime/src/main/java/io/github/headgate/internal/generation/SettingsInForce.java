package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.internal.routing.ServiceNames;
import io.github.headgate.internal.settings.DirectoryOptions;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.settings.UsageOptions;
import java.lang.reflect.RecordComponent;
import java.net.URI;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.ReflectionUtils;

/** A running configuration as plain maps and lists, with its defaults. Equal settings give equal maps in every process. */
public final class SettingsInForce {

    private static final String HIDDEN = "******";
    private static final int DIGEST_DIGITS = 8;

    private SettingsInForce() {}

    /** Tells configurations apart, also by their secrets, which so few digits cannot give away. */
    static String digestOf(Settings running) {
        Map<String, Object> settings = of(running);
        settings.put(
                "usage",
                running.usage().keep() + " " + running.usage().path() + " "
                        + running.usage().events()); // Each instance has its own file.
        settings.put("apiKeys", plain(running.apiKeyOwners()));
        settings.put("directoryHeaders", plain(running.directory().headers()));
        settings.put(
                "headerConditions",
                plain(running.policySet().policies().stream()
                        .collect(Collectors.toMap(
                                Policy::name,
                                policy -> List.of(
                                        policy.when().headers(), policy.unless().headers())))));
        return digestOf(new TreeMap<>(settings).toString());
    }

    static String digestOf(String text) {
        return Sha256.hex(text).substring(0, DIGEST_DIGITS);
    }

    /** Without secrets. It follows the records, so a new property needs nothing here. */
    public static Map<String, Object> of(Settings running) {
        Map<String, Object> settings = fieldsOf(running.policySet());
        settings.putAll(fieldsOf(running));
        settings.keySet().removeAll(Set.of("policySet", "apiKeyOwners"));
        settings.put(
                "policies",
                plain(running.policySet().policies().stream()
                        .collect(Collectors.toMap(Policy::name, policy -> policy))));
        Map<String, ConsumerSettings> consumers = new HashMap<>(running.consumers());
        consumers.values().removeIf(ConsumerSettings.NONE::equals);
        settings.put("consumers", plain(consumers));
        return settings;
    }

    private static Map<String, Object> fieldsOf(Record record) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            Object value = ReflectionUtils.invokeMethod(component.getAccessor(), record);
            if (value != null) {
                fields.put(component.getName(), plain(value));
            }
        }

        if (record instanceof Conditions conditions) {
            // A header condition may compare with a shared secret.
            fields.put(
                    "headers",
                    plain(conditions.headers().keySet().stream()
                            .collect(Collectors.toMap(name -> name, name -> HIDDEN))));
        }
        return fields;
    }

    /** As maps, lists, text and numbers, which every version of the actuator can show and mask. */
    private static Object plain(Object value) {
        if (value instanceof Selector selector) {
            return selector.toString() + (selector.ignoreCase() ? " (ignore-case)" : "");
        } else if (value instanceof DirectoryOptions || value instanceof UsageOptions.Events) {
            return value.toString(); // It hides the headers.
        } else if (value instanceof Record record) {
            return fieldsOf(record);
        } else if (value instanceof Map<?, ?> map) {
            Map<String, Object> entries = new TreeMap<>();
            map.forEach((key, each) -> entries.put(key.toString(), plain(each)));
            return entries;
        } else if (value instanceof Collection<?> items) {
            Stream<Object> each = items.stream().map(SettingsInForce::plain);
            return (items instanceof Set ? each.sorted(Comparator.comparing(Object::toString)) : each).toList();
        } else if (value instanceof URI uri) {
            return uri.getScheme() + "://" + ServiceNames.authority(uri);
        }
        return value instanceof Number || value instanceof Boolean ? value : value.toString();
    }
}
