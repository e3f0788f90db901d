package io.github.headgate.core.model;

import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.policy.Policy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One request, as the model sees it. */
final class NaiveCall {

    enum Stage {
        READING,
        WAITING,
        ADMITTED,
        REFUSED,
        ENDED
    }

    /** What one limit has found for the request, and what the request has paid it. Times are in milliseconds. */
    static final class Entry {
        final NaiveLimit limit;
        final String key;

        /** Null unless it refuses. */
        Reason refusal;

        long retry = 1000;
        boolean waits;

        /** When its turn comes, and when the turns that it keeps under other rules do. */
        long due;

        long notBefore;

        /** What it spends, or reserves, when it is taken. */
        long amount;

        /** Taken, and neither settled nor given back. */
        boolean open;

        boolean closed;
        boolean admitted;
        boolean tried;
        boolean served;

        Entry(NaiveLimit limit, String key) {
            this.limit = limit;
            this.key = key;
        }
    }

    /** The dry runs of one route that are waiting for the body, and how far the request has come since. */
    record Watch(Placement route, List<NaiveLimit> limits, Entry progress) {}

    final Scenario.Client client;
    final List<Entry> entries = new ArrayList<>();
    final Deque<Watch> watches = new ArrayDeque<>();
    final Set<String> policiesMet = new HashSet<>();

    /** For each limit that it has waited for since its decision or its reading began, when it gives up. */
    final Map<String, Long> deadlines = new HashMap<>();

    Placement route;
    List<Policy> policies;
    List<NaiveLimit> limits;
    Stage stage;
    boolean bodySent;
    boolean beforeBody;
    int waits;
    Entry awaited;

    /** Its upstream's status; 0 until it is served. */
    int status;

    /** Of a refusal. Any of the reasons may be the one that is named. */
    Set<Reason> reasons = Set.of();

    List<String> violated = List.of();
    long retrySeconds;

    NaiveCall(Scenario.Client client) {
        this.client = client;
        this.bodySent = !client.slowBody();
    }

    boolean lacksConsumerFor(Policy policy) {
        return policy.requireConsumer() && client.consumer() == null;
    }

    boolean isRefusedBy(Policy policy) {
        return entries.stream()
                .anyMatch(entry ->
                        entry.refusal != null && entry.limit.policy().name().equals(policy.name()));
    }

    List<String> wouldReject() {
        return policies.stream()
                .filter(policy -> policy.dryRun() && (isRefusedBy(policy) || lacksConsumerFor(policy)))
                .map(Policy::name)
                .toList();
    }

    String outcome() {
        return describe(stage, waits, violated, retrySeconds);
    }

    static String describe(Stage stage, int waits, List<String> violated, long retrySeconds) {
        return stage + " after " + waits + " waits"
                + (stage == Stage.REFUSED ? " by " + violated + " for " + retrySeconds + " s" : "");
    }
}
