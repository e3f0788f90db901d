package io.github.headgate.internal.fleet;

import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.OverrideTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps an instance's table and a log in step, in Redis or in the usage file. Each side may know what the other lacks, after an
 * outage or a loss of data, so both are merged and the highest version of each override wins.
 */
public final class OverrideReplica {

    /** Entries in one call, so that Redis is never kept for long. */
    private static final int PAGE = 500;

    /** What the log holds of one override. It is small, since the table has the rest. */
    private record Stored(long number, long keptUntil, long version) {}

    private final OverrideTable table;
    private final boolean fleet;
    private final Map<OperatorOverride.Id, OperatorOverride> unshared = new ConcurrentHashMap<>();

    /** This and the rest are guarded by this object's monitor. */
    private final Map<OperatorOverride.Id, Stored> stored = new HashMap<>();

    private final Deque<Long> obsolete = new ArrayDeque<>();
    private String logId = "";
    private long lastRead;
    private long storeMillis;
    private boolean compared;

    /** For the overrides of the whole fleet. */
    public OverrideReplica(OverrideTable table) {
        this(table, true);
    }

    private OverrideReplica(OverrideTable table, boolean fleet) {
        this.table = table;
        this.fleet = fleet;
    }

    /** For the bans and boosts that are not the fleet's. */
    public static OverrideReplica ofOneInstance(OverrideTable table) {
        return new OverrideReplica(table, false);
    }

    /** The next {@link #exchange} sends it. */
    public void add(OperatorOverride override) {
        unshared.merge(override.id(), override, (one, other) -> one.version() > other.version() ? one : other);
    }

    public boolean isUnshared(OperatorOverride.Id id) {
        return unshared.containsKey(id);
    }

    public boolean hasUnshared() {
        return !unshared.isEmpty();
    }

    /** Reads the whole log again, since a new connection may lead to a replica that has missed some of it. */
    public synchronized void startOver() {
        stored.clear();
        obsolete.clear();
        lastRead = 0;
        compared = false;
    }

    public synchronized void exchange(StoredScript log) {
        boolean more = true;
        while (more) {
            more = exchangePage(log);
            if (!more && !compared) {
                compared = true;
                table.all().stream()
                        .filter(override -> belongsInLog(override) && !isStored(override))
                        .forEach(this::add);
            }
            more |= !unshared.isEmpty();
        }
    }

    private boolean belongsInLog(OperatorOverride override) {
        return override.details().fleet() == fleet && (fleet || override.id().isForClients());
    }

    private boolean isStored(OperatorOverride override) {
        Stored entry = stored.get(override.id());
        return entry != null && entry.version() >= override.version();
    }

    /** Tells whether there may be more to read. */
    private boolean exchangePage(StoredScript log) {
        List<OperatorOverride> sent = unshared.values().stream().limit(PAGE).toList();
        List<Long> removed = obsolete.stream().limit(PAGE).toList();
        List<String> arguments = new ArrayList<>(List.of(
                logId,
                Long.toString(lastRead),
                UUID.randomUUID().toString(),
                Integer.toString(PAGE),
                removed.toString()));
        sent.forEach(override -> arguments.addAll(LogEntry.argumentsFor(override, table.now())));
        List<String> reply = log.run(arguments);
        sent.forEach(override -> unshared.remove(override.id(), override));
        removed.forEach(number -> obsolete.remove());
        storeMillis = Long.parseLong(reply.get(0));
        if (!reply.get(1).equals(logId)) {
            logId = reply.get(1);
            startOver();
        }
        List<String> members = reply.subList(2, reply.size());
        members.forEach(this::take);
        return members.size() == PAGE;
    }

    private void take(String member) {
        LogEntry entry = LogEntry.parse(member, storeMillis, table.now(), fleet);
        lastRead = Long.parseLong(member.split(" ", 2)[0]);
        if (entry == null) {
            return;
        }
        OperatorOverride override = entry.override();
        // The table's own id, so that the two maps share it.
        OperatorOverride.Id id = table.merge(override).id();
        Stored fresh = new Stored(entry.number(), entry.keptUntil(), override.version());
        Stored loser = isStored(override) ? fresh : stored.put(id, fresh);
        if (loser != null) {
            obsolete.add(loser.number());
        }
    }

    /** Has the next {@link #exchange} remove the entries that nobody needs any more. */
    public synchronized void prune() {
        for (Iterator<Stored> entries = stored.values().iterator(); entries.hasNext(); ) {
            Stored entry = entries.next();
            if (entry.keptUntil() <= storeMillis) {
                obsolete.add(entry.number());
                entries.remove();
            }
        }
    }
}
