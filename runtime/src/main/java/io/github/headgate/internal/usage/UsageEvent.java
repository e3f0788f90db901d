package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.Split;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.internal.fleet.Words;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The increase of one key, period and split since the event before.
 *
 * @param id the name of the process that made it, a dash, and its number there
 * @param key as reports show it, with its {@link Split}
 * @param time in epoch seconds
 */
record UsageEvent(String id, String source, String quota, String key, long time, long amount) {

    private static final int NUMBER_DIGITS = 12;

    static String idOf(String process, long number) {
        return process + "-" + HexFormat.of().toHexDigits(number, NUMBER_DIGITS);
    }

    static String processIn(String id) {
        return id.substring(0, id.length() - NUMBER_DIGITS - 1);
    }

    static UsageEvent parse(String id, String text) {
        List<String> words = Words.split(text);
        return new UsageEvent(
                id,
                words.get(0),
                words.get(1),
                words.get(2),
                Long.parseLong(words.get(3)),
                Long.parseLong(words.get(4)));
    }

    /** As it is stored; empty once nothing is left of it. */
    String text() {
        return amount == 0 ? "" : Words.join(source, quota, key, time, amount);
    }

    UsageEvent plus(long more, long at) {
        return new UsageEvent(id, source, quota, key, Math.max(time, at), Math.min(Usage.MOST, amount + more));
    }

    Map<String, Object> toCloudEvent() {
        Map<String, Object> data = new LinkedHashMap<>();
        data.put("quota", QuotaId.shown(quota));
        data.put("amount", QuotaId.unitOf(quota).shown(amount));
        data.putAll(Split.valuesIn(key));
        Map<String, Object> event = new LinkedHashMap<>();
        event.put("specversion", "1.0");
        event.put("id", id);
        event.put("source", source);
        event.put("type", "headgate.usage");
        event.put("subject", Split.keyIn(key));
        event.put("time", Instant.ofEpochSecond(time).toString());
        event.put("data", data);
        return event;
    }
}
