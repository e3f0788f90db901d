package io.github.headgate.redis;

import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaClaim;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.policy.RedisOptions;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names of the keys of usage, the entries of a call of {@code usage.lua}, and the lines of its reply. */
final class UsageScript {

    /** Keys are spread over so many hash slots. This, their hash, and the rows in the scripts are all part of the format. */
    static final int SHARDS = 16;

    private static final String FORMAT = "usage-v1";
    private static final LuaScript SCRIPT = LuaScript.load("usage.lua");

    /** An instance that cannot reach Redis for longer may add its last call's amounts twice. */
    private static final Duration JOURNAL_LIFE = Duration.ofDays(7);

    enum Mode {
        SPEND,
        READ,
        RESET,
        ADD
    }

    /** @param joined whether the next entry is of the same request */
    record Entry(Mode mode, boolean joined, QuotaClaim claim, Period period, long amount) {}

    /**
     * @param taken what the entry added to the count
     * @param from with {@code to}, as for {@link UsageStore.ThresholdListener}
     */
    record Answer(Usage usage, long taken, long from, long to) {

        static Answer parse(String line) {
            String[] fields = line.split("\t", -1);
            Period period = new Period(Long.parseLong(fields[1]), Long.parseLong(fields[2]), ZoneId.of(fields[3]));
            Usage.Result result = fields[0].equals("1") ? Usage.Result.FITS : Usage.Result.OVER_LIMIT;
            return new Answer(
                    new Usage(period, Long.parseLong(fields[4]), result),
                    Long.parseLong(fields[5]),
                    Long.parseLong(fields[6]),
                    Long.parseLong(fields[7]));
        }
    }

    /** The keys of one shard, which share a hash slot. */
    record Keys(String start) {

        Keys(RedisOptions options, int shard) {
            this(options.keyPrefix() + ":" + FORMAT + ":{usage-" + shard + "}:");
        }

        String latest() {
            return start + "latest";
        }

        String periods() {
            return start + "periods";
        }

        String anonymous(QuotaId quota) {
            return start + "anonymous:" + quota.name() + ":" + quota.per().label();
        }
    }

    private UsageScript() {}

    /** Reads the script, which a request must not have to wait for. */
    static void initialize() {}

    static int shardOf(QuotaClaim claim) {
        return Math.floorMod(claim.key().id().hashCode(), SHARDS);
    }

    /** @param number of the call, among those that this instance has made for the shard */
    static CompletableFuture<List<Answer>> run(
            RedisConnection connection,
            Keys shard,
            String instance,
            long number,
            int mostAnonymous,
            List<Entry> entries) {
        List<String> keys =
                new ArrayList<>(List.of(shard.latest(), shard.periods(), shard.start() + "journal:" + instance));
        List<String> arguments = new ArrayList<>(List.of(
                Long.toString(number), Long.toString(JOURNAL_LIFE.toSeconds()), Integer.toString(mostAnonymous)));
        for (Entry entry : entries) {
            String anonymous = entry.claim().key().anonymous()
                    ? shard.anonymous(entry.claim().quota())
                    : null;
            if (anonymous != null && !keys.contains(anonymous)) {
                keys.add(anonymous);
            }
            arguments.add(textOf(entry, keys.indexOf(anonymous) + 1));
        }
        return CompletableFuture.completedFuture(connection)
                .thenCompose(open -> SCRIPT.run(open, keys.toArray(String[]::new), arguments.toArray(String[]::new)))
                .thenApply(reply -> reply.stream().map(Answer::parse).toList());
    }

    private static String textOf(Entry entry, int anonymousKeys) {
        QuotaClaim claim = entry.claim();
        Period period = entry.period();
        return Stream.of(
                        entry.mode().name().toLowerCase(Locale.ROOT),
                        entry.joined() ? 1 : 0,
                        claim.quota().name(),
                        claim.quota().per().label(),
                        claim.key().id(),
                        anonymousKeys,
                        Objects.toString(claim.key().label(), ""),
                        period.zone().getId(),
                        claim.time(),
                        period.start(),
                        period.end(),
                        claim.calendar().periodAt(period.end()).end(),
                        claim.limit(),
                        claim.ceiling(),
                        claim.need(),
                        entry.amount(),
                        claim.thresholds().stream()
                                .map(percent -> Long.toString(claim.countAt(percent)))
                                .collect(Collectors.joining(",")))
                .map(String::valueOf)
                .collect(Collectors.joining("\t"));
    }
}
