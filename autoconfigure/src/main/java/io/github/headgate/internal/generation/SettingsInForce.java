package io.github.headgate.internal.generation;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.internal.charge.BodyPrice;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.policy.StagedPolicy;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.ConsumerSettings;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.Conditions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Sha256;
import io.github.headgate.internal.routing.ServiceNames;
import java.lang.reflect.RecordComponent;
import java.net.URI;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.ReflectionUtils;

/** A running configuration as plain maps and lists, with its defaults. Equal settings give equal maps in every process. */
public final class SettingsInForce {

    private static final String HIDDEN = "******";
    private static final int DIGEST_DIGITS = 8;

    private SettingsInForce() {}

    /** Tells configurations apart, also by their secrets, which so few digits cannot give away. */
    static String digestOf(RunningConfiguration running) {
        Map<String, Object> settings = of(running);
        settings.put(
                "usage", running.plans().usage().keep() + " " + running.usagePath()); // Each instance has its own file.
        settings.put("apiKeys", plain(running.properties().apiKeyOwners()));
        settings.put("directoryHeaders", plain(running.plans().directory().headers()));
        settings.put(
                "headerConditions",
                plain(running.properties().policySet().policies().stream()
                        .collect(Collectors.toMap(
                                Policy::name,
                                policy -> List.of(
                                        policy.when().headers(), policy.unless().headers())))));
        return Sha256.hex(new TreeMap<>(settings).toString()).substring(0, DIGEST_DIGITS);
    }

    static boolean haveSameLimits(ActivePolicy one, ActivePolicy other) {
        return one.options().equals(other.options()) && describe(one).equals(describe(other));
    }

    /** Without secrets. */
    public static Map<String, Object> of(RunningConfiguration running) {
        HeadgateProperties properties = running.properties();
        PolicySet set = properties.policySet();
        Map<String, Object> policies = new TreeMap<>();
        running.pipeline().selector().policies().forEach((name, policy) -> policies.put(name, describe(policy)));
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("policies", policies);
        settings.put("attachments", plain(set.attachments()));
        settings.put("listeners", plain(properties.listeners()));
        settings.put("serviceUris", plain(properties.serviceUris()));
        settings.put("client", plain(properties.client()));
        settings.put("response", plain(properties.response()));
        settings.put("failureStatuses", plain(new TreeSet<>(properties.failureStatuses())));
        settings.put("reveal", plain(set.reveal()));
        settings.put("maxKeys", set.maxKeys());
        settings.put("filterOrder", properties.filterOrder());
        settings.put("migrateRequestRateLimiter", properties.migrateRequestRateLimiter());
        settings.put("store", plain(properties.store()));
        settings.put("redis", plain(properties.redis()));
        Map<String, ConsumerSettings> consumers = new HashMap<>(running.plans().consumers());
        consumers.values().removeIf(ConsumerSettings.NONE::equals);
        settings.put("consumers", plain(consumers));
        settings.put("directory", running.plans().directory().toString());
        settings.put("usage", plain(running.plans().usage()));
        return settings;
    }

    private static Map<String, Object> describe(ActivePolicy policy) {
        Map<String, Object> fields = fieldsOf(policy.options());
        fields.put("requireConsumer", policy.requiresConsumer());
        fields.put(
                "quotas",
                plain(policy.quotas().stream().map(ActiveQuota::options).toList()));
        StagedPolicy staged = policy.staged();
        if (staged != null) {
            fields.putAll(fieldsOf(staged.options));
        }
        AdaptiveConcurrencyLimitOptions concurrency = policy.options().concurrency();
        if (concurrency != null) {
            long wait = policy.waitAndSteer().maxWaitNanos();
            Map<String, Object> limit = fieldsOf(concurrency);
            limit.put(
                    "maxWait",
                    wait == Call.AUTOMATIC
                            ? "the algorithm's own"
                            : Duration.ofNanos(wait).toString());
            limit.put("steer", policy.waitAndSteer().steer());
            fields.put("concurrency", limit);
        }
        return fields;
    }

    private static Map<String, Object> fieldsOf(Record record) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            Object value = ReflectionUtils.invokeMethod(component.getAccessor(), record);
            if (value != null) {
                fields.put(component.getName(), plain(value));
            }
        }
        BodyPrice price = record instanceof Charge charge ? BodyPrice.of(charge) : null;
        if (price != null) {
            fields.remove("costHeader");
            fields.put(price instanceof BodyPrice.Field ? "costField" : "tokens", plain(price));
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
            return ExtendedSelectors.label(selector)
                    + (ExtendedSelectors.ignoresCase(selector) ? " (ignore-case)" : "");
        } else if (value instanceof Record record) {
            return fieldsOf(record);
        } else if (value instanceof Map<?, ?> map) {
            Map<String, Object> entries = new TreeMap<>();
            map.forEach((key, each) -> entries.put(key.toString(), plain(each)));
            return entries;
        } else if (value instanceof Collection<?> items) {
            Stream<Object> each = items.stream().map(SettingsInForce::plain);
            return (items instanceof Set && !(items instanceof SortedSet)
                            ? each.sorted(Comparator.comparing(Object::toString))
                            : each)
                    .toList();
        } else if (value instanceof URI uri) {
            return uri.getScheme() + "://" + ServiceNames.authority(uri);
        }
        return value instanceof Number || value instanceof Boolean ? value : value.toString();
    }
}
