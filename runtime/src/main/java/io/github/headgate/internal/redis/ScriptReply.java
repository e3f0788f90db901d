package io.github.headgate.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.Usage;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the reply of {@code exchange.lua}, one operation after the other. */
final class ScriptReply {

    private static final byte PASSES = 1;
    private static final byte FAILED = 2;
    private static final byte NO_ROOM = 3;

    private final ByteBuffer bytes;

    ScriptReply(byte[] reply) {
        bytes = ByteBuffer.wrap(reply).order(ByteOrder.LITTLE_ENDIAN);
    }

    boolean isEmpty() {
        return bytes.limit() == 0;
    }

    /** The error if the next operation has failed, and then it has no answer to read. */
    @Nullable
    String failure() {
        if (bytes.get(bytes.position()) != FAILED) {
            return null;
        }
        bytes.get();
        return text();
    }

    Operation.OnBudget.Answer budget(int windows) {
        boolean passes = bytes.get() == PASSES;
        double taken = bytes.getDouble();
        Double[] spent = new Double[windows];
        for (int i = 0; i < windows; i++) {
            spent[i] = bytes.getDouble();
        }
        return new Operation.OnBudget.Answer(List.of(spent), passes, taken);
    }

    Operation.OnHold.Answer hold() {
        boolean passes = bytes.get() == PASSES;
        return new Operation.OnHold.Answer(whole(), passes, whole());
    }

    Operation.OnUsage.Answer usage(ZoneId own) {
        Usage.Result result = switch (bytes.get()) {
            case PASSES -> Usage.Result.FITS;
            case NO_ROOM -> Usage.Result.NO_ROOM;
            default -> Usage.Result.OVER_LIMIT;
        };
        long start = whole();
        long end = whole();
        long used = whole();
        long taken = whole();
        long from = whole();
        long to = whole();
        Credit credit = new Credit(whole(), whole());
        Period period = new Period(start, end, zone(own));
        return new Operation.OnUsage.Answer(
                new Usage(period, used, credit.equals(Credit.NONE) ? Credit.NONE : credit, result), taken, from, to);
    }

    /** Another instance's Java may know zones that this one does not. */
    private ZoneId zone(ZoneId own) {
        String stored = text();
        try {
            return stored.isEmpty() ? own : ZoneId.of(stored);
        } catch (DateTimeException unknown) {
            return own;
        }
    }

    private long whole() {
        return (long) bytes.getDouble();
    }

    private String text() {
        int start = bytes.position();
        int length = 0;
        while (bytes.get() != 0) {
            length++;
        }
        return length == 0 ? "" : new String(bytes.array(), start, length, UTF_8);
    }
}
