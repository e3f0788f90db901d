package io.github.headgate.core.internal.traffic;

/** The last two different clients to which something happened. That is enough to tell one client from several. */
final class LastTwoClients {

    private int known;
    private long latest;
    private long latestAt;
    private long previousAt;

    void add(long client, long now) {
        if (!isLatest(client)) {
            known = Math.min(2, known + 1);
            previousAt = latestAt;
            latest = client;
        }
        latestAt = now;
    }

    boolean isLatest(long client) {
        return known > 0 && latest == client;
    }

    boolean anyOther(long client, long since) {
        return isLatest(client) ? known == 2 && previousAt - since >= 0 : known > 0 && latestAt - since >= 0;
    }
}
