package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** Lists, adjusts and removes the rows of usage in Redis, through {@code usage-history.lua}. */
record RedisUsageHistory(RedisLink link, Supplier<RedisConnection> connection) implements UsageHistory {

    private static final LuaScript SCRIPT = LuaScript.load("usage-history.lua");
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** Redis serves nobody else during a script, so one is kept to a few milliseconds. */
    private static final int ADJUSTMENTS_IN_A_CALL = 100;

    private record Part(int shard, QuotaId quota) {}

    @Override
    public int shards() {
        return KeyNames.SHARDS;
    }

    @Override
    public int shardOf(String key) {
        return KeyNames.shardIndex(key);
    }

    @Override
    public List<UsageRow> rowsFrom(int shard, Position position, int most) {
        KeyNames.Shard keys = link.names().shard(shard);
        return run(List.of(keys.latest(), keys.periods()), Stream.of("list", placeOf(position), Integer.toString(most)))
                .stream()
                .map(RedisUsageHistory::rowOf)
                .toList();
    }

    @Override
    public Map<String, String> creditsOf(UsageRow row) {
        return run(keysOf(partOf(row)), Stream.of("credits", placeOf(Position.of(row)))).stream()
                .limit(MOST_CREDITS_SHOWN)
                .map(credit -> credit.split("\t", -1))
                .collect(Collectors.toMap(fields -> fields[0], fields -> fields[2]));
    }

    /** As {@link LastingUsage#adjust}. */
    List<Boolean> adjust(List<Adjustment> adjustments) {
        List<Boolean> changed = new ArrayList<>(Collections.nCopies(adjustments.size(), false));
        IntStream.range(0, adjustments.size())
                .boxed()
                .collect(Collectors.groupingBy(i -> partOf(adjustments.get(i).row())))
                .forEach((part, all) -> {
                    for (int from = 0; from < all.size(); from += ADJUSTMENTS_IN_A_CALL) {
                        List<Integer> some = all.subList(from, Math.min(all.size(), from + ADJUSTMENTS_IN_A_CALL));
                        List<String> answers = run(
                                keysOf(part),
                                Stream.concat(
                                        Stream.of("adjust"),
                                        some.stream().flatMap(i -> argumentsOf(adjustments.get(i)))));
                        IntStream.range(0, some.size())
                                .forEach(i ->
                                        changed.set(some.get(i), answers.get(i).equals("1")));
                    }
                });
        return changed;
    }

    private static Stream<String> argumentsOf(Adjustment adjustment) {
        UsageRow row = adjustment.row();
        return Stream.of(
                placeOf(Position.of(row)),
                tabbed(
                        row.period().start(),
                        row.used(),
                        row.limit(),
                        row.notified(),
                        row.period().zone(),
                        row.key().anonymous() ? 1 : 0,
                        Objects.toString(row.key().label(), "")),
                tabbed(row.credit().amount(), row.credit().usedBefore()),
                adjustment.id(),
                adjustment.note());
    }

    private static String tabbed(Object... fields) {
        return StringUtils.arrayToDelimitedString(fields, "\t");
    }

    @Override
    public void remove(int shard, List<UsageRow> rows) {
        run(
                keysOf(new Part(shard, rows.get(0).quota())),
                Stream.concat(Stream.of("remove"), rows.stream().map(row -> placeOf(Position.of(row)))));
    }

    private Part partOf(UsageRow row) {
        return new Part(shardOf(row.key().id()), row.quota());
    }

    private List<String> keysOf(Part part) {
        KeyNames.Shard keys = link.names().shard(part.shard());
        return List.of(keys.latest(), keys.periods(), keys.anonymous(part.quota()), keys.adjustments());
    }

    private static String placeOf(Position position) {
        return String.format(
                Locale.ROOT,
                "%s\t%s\t%012d\t%s\t",
                position.quota(),
                position.per(),
                Math.max(0, position.end()),
                position.key());
    }

    private static UsageRow rowOf(String member) {
        String[] fields = member.split("\t", -1);
        return new UsageRow(
                new QuotaId(fields[0], CalendarUnit.ofLabel(fields[1])),
                new QuotaKey(fields[3], fields[10].isEmpty() ? null : fields[10], fields[9].equals("1")),
                new Period(Long.parseLong(fields[4]), Long.parseLong(fields[2]), ZoneId.of(fields[8])),
                Long.parseLong(fields[5]),
                Long.parseLong(fields[6]),
                Long.parseLong(fields[7]),
                new Credit(Long.parseLong(fields[11]), Long.parseLong(fields[12])));
    }

    private List<String> run(List<String> keys, Stream<String> arguments) {
        return link.runInBackground(connection.get(), SCRIPT, keys, arguments.toList(), PATIENCE);
    }
}
