package io.github.headgate.core.internal.traffic;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A path with its variables left out, such as {@code /orders/*}. A segment may be a secret, so its text is kept only once
 * many clients have sent it. Safe for any thread.
 */
final class PathTemplate {

    static final int CLIENTS_NEEDED = 8;

    private final @Nullable PathTemplate parent;
    private volatile @Nullable String segment;
    private volatile long[] clients = {};

    /** @param segment the last one; null until it may be shown */
    PathTemplate(@Nullable PathTemplate parent, @Nullable String segment) {
        this.parent = parent;
        this.segment = segment;
    }

    /** A client has sent the last segment, as this part of its path. */
    void onSent(long client, String path, int start, int end) {
        if (segment == null && !isKnown(client)) {
            add(client, path, start, end);
        }
    }

    private boolean isKnown(long client) {
        for (long known : clients) {
            if (known == client) {
                return true;
            }
        }
        return false;
    }

    private synchronized void add(long client, String path, int start, int end) {
        if (segment == null && !isKnown(client)) {
            long[] more = Arrays.copyOf(clients, clients.length + 1);
            more[clients.length] = client;
            clients = more;
            segment = more.length < CLIENTS_NEEDED
                    ? null
                    : path.substring(start, end).replaceAll("[^!-~]", "?");
        }
    }

    /** Null while any segment may be a secret. */
    @Nullable
    String text() {
        String last = segment;
        String before = parent == null ? "" : parent.text();
        return last == null || before == null ? null : before + (before.endsWith("/") ? "" : "/") + last;
    }
}
