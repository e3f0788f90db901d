package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the rows whose periods hold one day, from each store in turn, a page at a time. It blocks. */
public final class UsageReport {

    /** No zone is further from UTC. */
    private static final long WIDEST_OFFSET = ZoneOffset.MAX.getTotalSeconds();

    /** {@code to} is the start of the next period. */
    public record Row(String quota, String key, String from, String to, long used, long limit) {}

    /** {@code next} gives the following page, and is null on the last. */
    public record Page(List<Row> usage, @Nullable Cursor next) {}

    /**
     * A place in a report, which holds all that is needed to go on from there.
     *
     * @param day null for today, which is the day that it is at {@code time} in each period's own zone
     * @param shard counted through the shards of all stores
     */
    public record Cursor(@Nullable LocalDate day, long time, int shard, UsageHistory.Position after) {

        public static Cursor first(@Nullable LocalDate day, Instant now) {
            return new Cursor(
                    day,
                    day == null
                            ? now.getEpochSecond()
                            : day.atStartOfDay(ZoneOffset.UTC).toEpochSecond(),
                    0,
                    UsageHistory.Position.START);
        }

        /** Throws a runtime exception unless {@link #text} gave this. */
        public static Cursor parse(String text) {
            String[] parts = new String(Base64.getUrlDecoder().decode(text), StandardCharsets.UTF_8).split("\t", -1);
            return new Cursor(
                    parts[0].isEmpty() ? null : LocalDate.parse(parts[0]),
                    Instant.ofEpochSecond(Long.parseLong(parts[1])).getEpochSecond(),
                    Short.parseShort(parts[2]) & 0xffff,
                    new UsageHistory.Position(parts[3], parts[4], Long.parseLong(parts[5]), parts[6]));
        }

        public String text() {
            String parts = String.join(
                    "\t",
                    Objects.toString(day, ""),
                    Long.toString(time),
                    Integer.toString(shard),
                    after.quota(),
                    after.per(),
                    Long.toString(after.end()),
                    after.key());
            return Base64.getUrlEncoder().withoutPadding().encodeToString(parts.getBytes(StandardCharsets.UTF_8));
        }
    }

    private record Shard(UsageHistory history, int index) {}

    private final List<Shard> shards = new ArrayList<>();

    UsageReport(List<UsageHistory> histories) {
        for (UsageHistory history : histories) {
            IntStream.range(0, history.shards()).forEach(index -> shards.add(new Shard(history, index)));
        }
    }

    /** Throws a runtime exception if a store fails. */
    public Page pageAt(Cursor start) {
        List<Row> rows = new ArrayList<>();
        Cursor last = start;
        for (int i = start.shard(); i < shards.size(); i++) {
            UsageScan scan = new UsageScan(
                    shards.get(i).history(),
                    shards.get(i).index(),
                    quota -> endsAround(start.time(), quota),
                    i == start.shard() ? start.after() : UsageHistory.Position.START);
            while (!scan.isDone()) {
                for (UsageRow row : scan.next()) {
                    if (!holdsTheDay(row, start)) {
                        continue;
                    }
                    if (rows.size() == UsageScan.BATCH) {
                        return new Page(rows, last);
                    }
                    rows.add(shown(row));
                    last = new Cursor(start.day(), start.time(), i, UsageHistory.Position.of(row));
                }
            }
        }
        return new Page(rows, null);
    }

    /** After a change of zone or anchor, a period may be up to twice as long as usual. */
    private static UsageScan.Ends endsAround(long time, QuotaId quota) {
        long day = CalendarUnit.DAY.longestSeconds();
        return new UsageScan.Ends(
                time - day, time + day + WIDEST_OFFSET + 2 * quota.per().longestSeconds());
    }

    private static boolean holdsTheDay(UsageRow row, Cursor cursor) {
        Period period = row.period();
        return period.holdsPartOf(
                cursor.day() != null
                        ? cursor.day()
                        : LocalDate.ofInstant(Instant.ofEpochSecond(cursor.time()), period.zone()));
    }

    private static Row shown(UsageRow row) {
        return new Row(
                row.quota().name(),
                row.key().shown(),
                Instant.ofEpochSecond(row.period().start()).toString(),
                Instant.ofEpochSecond(row.period().end()).toString(),
                row.used(),
                row.limit());
    }
}
