package io.github.headgate.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaCalendar;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.lettuce.core.ScriptOutputType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Writes the keys and arguments of one call of {@code exchange.lua}, whose parts describe them. */
final class ScriptCall {

    private static final byte[] HOLD_MILLIS = bytes(Long.toString(Operation.OnHold.LIFE.toMillis()));
    private static final byte[] NO_NUMBER = bytes("0");
    private static final int NUMBER_ARGUMENT = 2;
    private static final int EARLIER_NUMBER_ARGUMENT = 3;

    private record Following(QuotaCalendar calendar, long end, long nextEnd) {}

    private final LuaScript script;
    private final List<String> keys = new ArrayList<>();
    private final List<byte[]> arguments = new ArrayList<>();
    private final StringBuilder text = new StringBuilder(160);

    /** For each shard, the index that the script has for its first key, or zero. */
    private final int[] shardKeys = new int[KeyNames.SHARDS];

    /** Calendars are slow, and most of a call's counts have the same. */
    private @Nullable Following following;

    ScriptCall(RedisLink link) {
        script = link.exchange;
        arguments.add(bytes(link.instance));
        arguments.add(HOLD_MILLIS);
        arguments.add(NO_NUMBER);
        arguments.add(NO_NUMBER);
    }

    /** @param last whether the operation ends its request */
    void addBudget(String key, Operation.OnBudget.Terms terms, boolean last) {
        keys.add(key);
        begin('b', last, terms.group());
        boolean tests = terms.need() > 0;
        // Even with no test, the cost bears on how a debt from under another quota is reported.
        number(tests ? terms.need() : (double) terms.rule().cost(), '\t');
        field(tests ? terms.waitNanos() : -1);
        number(terms.lease(), '\t');
        for (int i = 0; i < terms.amounts().size(); i++) {
            number(terms.amounts().get(i), i + 1 < terms.amounts().size() ? ',' : '\t');
        }
        number(terms.pricing().reduction, '\t');
        number(terms.pricing().boost, '\t');
        field(terms.known().isEmpty() ? 0 : 1);
        for (Window window : terms.rule().windows()) {
            quota(window, '\t');
        }
        endArgument();
        if (!terms.known().isEmpty()) {
            addKnown(terms);
        }
    }

    /** An argument of its own, so that the script still reads the terms once for all keys. */
    private void addKnown(Operation.OnBudget.Terms terms) {
        if (Collections.max(terms.known()) > 0) {
            for (int i = 0; i < terms.known().size(); i++) {
                quota(terms.rule().windows().get(i), ' ');
                number(terms.known().get(i), ' ');
            }
            text.setLength(text.length() - 1);
            if (terms.pricing().boost != 1 && terms.pricing().boost != Boost.UNKNOWN) {
                text.append(" ~0,").append(terms.pricing().boost);
            }
        }
        endArgument();
    }

    private void quota(Window window, char separator) {
        text.append(window.per().toNanos())
                .append(' ')
                .append(window.requests())
                .append(' ')
                .append(window.burst())
                .append(separator);
    }

    void addHold(String key, Operation.OnHold.Terms terms, boolean last) {
        keys.add(key);
        begin('h', last, terms.group());
        field(terms.released());
        field(terms.least());
        field(terms.most());
        field(terms.room());
        field(terms.amount());
        endArgument();
    }

    void addUsage(KeyNames.Shard shard, Operation.OnUsage operation, long amount, boolean last) {
        QuotaTerms terms = operation.terms();
        Period period = operation.period();
        begin('u', last, Operation.LIVE);
        field(operation.mode().name());
        field(terms.quota().name());
        field(terms.quota().per().label());
        field(period.zone().getId());
        field(terms.time());
        field(period.start());
        field(period.end());
        field(endAfter(terms.calendar(), period.end()));
        field(terms.limit());
        field(terms.ceiling());
        field(terms.need());
        field(amount);
        field(Math.max(1, (operation.mostAnonymousKeys() + KeyNames.SHARDS - 1L) / KeyNames.SHARDS));
        for (int i = 0; i < terms.thresholds().size(); i++) {
            field(terms.thresholds().get(i));
        }
        endArgument();

        field(indexOf(shard));
        field(terms.key().anonymous() ? indexOf(shard.anonymous(terms.quota())) : 0);
        field(terms.key().id());
        if (terms.key().label() != null) {
            text.append(terms.key().label());
        }
        endArgument();
    }

    /** Has the call fail if Redis has lost this earlier one. Only {@link #keepIn} may follow. */
    void follow(Journal.Lane earlier) {
        keys.add(earlier.key());
        arguments.set(EARLIER_NUMBER_ARGUMENT, bytes(Long.toString(earlier.number())));
    }

    /** Gives the call a number. Nothing may be added afterwards. */
    void keepIn(String journal, long number) {
        keys.add(journal);
        arguments.set(NUMBER_ARGUMENT, bytes(Long.toString(number)));
    }

    CompletableFuture<byte[]> send(RedisConnection connection) {
        byte[][] encoded = new byte[keys.size()][];
        for (int i = 0; i < encoded.length; i++) {
            encoded[i] = bytes(keys.get(i));
        }
        return script.run(connection, ScriptOutputType.VALUE, encoded, arguments.toArray(byte[][]::new));
    }

    private long endAfter(QuotaCalendar calendar, long end) {
        if (following == null || following.end() != end || !following.calendar().equals(calendar)) {
            following = new Following(calendar, end, calendar.periodAt(end).end());
        }
        return following.nextEnd();
    }

    private int indexOf(KeyNames.Shard shard) {
        if (shardKeys[shard.index()] == 0) {
            shardKeys[shard.index()] = keys.size() + 1;
            keys.add(shard.latest());
            keys.add(shard.periods());
        }
        return shardKeys[shard.index()];
    }

    private int indexOf(String key) {
        int found = keys.indexOf(key);
        if (found < 0) {
            keys.add(key);
        }
        return found < 0 ? keys.size() : found + 1;
    }

    private void begin(char kind, boolean last, int group) {
        text.append(kind).append(last ? "\t1\t" : "\t0\t");
        field(group);
    }

    private void field(String value) {
        text.append(value).append('\t');
    }

    private void field(long value) {
        text.append(value).append('\t');
    }

    /** Most amounts are whole, and a long is much cheaper to print. */
    private void number(double value, char separator) {
        long whole = (long) value;
        if (value == (double) whole) {
            text.append(whole);
        } else {
            text.append(value);
        }
        text.append(separator);
    }

    private void endArgument() {
        arguments.add(bytes(text.toString()));
        text.setLength(0);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
