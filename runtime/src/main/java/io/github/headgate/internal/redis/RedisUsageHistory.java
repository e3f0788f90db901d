package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Lists and removes the rows of usage in Redis, through {@code usage-history.lua}. */
record RedisUsageHistory(RedisLink link) implements UsageHistory {

    private static final LuaScript SCRIPT = LuaScript.load("usage-history.lua");
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    @Override
    public int shards() {
        return KeyNames.SHARDS;
    }

    @Override
    public List<UsageRow> rowsAfter(int shard, Position position, int most) {
        KeyNames.Shard keys = link.names().shard(shard);
        return run(List.of(keys.latest(), keys.periods()), Stream.of("list", placeOf(position), Integer.toString(most)))
                .stream()
                .map(RedisUsageHistory::rowOf)
                .toList();
    }

    @Override
    public void remove(int shard, List<UsageRow> rows) {
        KeyNames.Shard keys = link.names().shard(shard);
        run(
                List.of(
                        keys.latest(),
                        keys.periods(),
                        keys.anonymous(rows.get(0).quota())),
                Stream.concat(Stream.of("remove"), rows.stream().map(row -> placeOf(Position.of(row)))));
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
                Long.parseLong(fields[7]));
    }

    private List<String> run(List<String> keys, Stream<String> arguments) {
        RedisConnection connection = link.breaker.connection();
        if (connection == null) {
            throw new IllegalStateException("Redis is unreachable");
        }
        return link.runInBackground(connection, SCRIPT, keys, arguments.toList(), PATIENCE);
    }
}
