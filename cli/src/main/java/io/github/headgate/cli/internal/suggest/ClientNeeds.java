package io.github.headgate.cli.internal.suggest;

import io.github.headgate.cli.internal.format.LogEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Groups clients by the lowest rung that they need of each ladder. It takes each client's requests together and in order. */
final class ClientNeeds {

    static final int MOST_NAMED = 1000;

    /** A client, with all the requests that it sent. */
    record Client(String name, long requests) {}

    /** The clients that need the same rungs, of whom the first are named. */
    static final class Group {

        final List<Integer> rungs;
        final List<Client> named = new ArrayList<>();
        long clients;

        Group(List<Integer> rungs) {
            this.rungs = rungs;
        }

        /** Until its first refusal a client fares under several windows as under each alone, so any one that is too low touches it. */
        boolean isTouchedBy(int[] chosen) {
            return IntStream.range(0, chosen.length).anyMatch(ladder -> rungs.get(ladder) > chosen[ladder]);
        }
    }

    private final List<Ladder> ladders;
    private final Map<List<Integer>, Group> groups = new HashMap<>();
    private @Nullable LogEntry last;
    private long requests;

    ClientNeeds(List<Ladder> ladders) {
        this.ladders = ladders;
    }

    void add(LogEntry entry) {
        if (last != null && !(last.user().equals(entry.user()) && last.address().equals(entry.address()))) {
            endClient(last);
        }
        for (Ladder ladder : ladders) {
            ladder.addRequest(last == null ? 0 : entry.time() - last.time());
        }
        requests++;
        last = entry;
    }

    private void endClient(LogEntry entry) {
        Group group =
                groups.computeIfAbsent(ladders.stream().map(Ladder::lowest).toList(), Group::new);
        if (++group.clients <= MOST_NAMED) {
            group.named.add(new Client(entry.user() + entry.address(), requests));
        }
        ladders.forEach(Ladder::beginClient);
        requests = 0;
        last = null;
    }

    /** Call it after the last request. */
    List<Group> groups() {
        if (last != null) {
            endClient(last);
        }
        return List.copyOf(groups.values());
    }
}
