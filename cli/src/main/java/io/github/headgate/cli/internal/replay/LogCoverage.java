package io.github.headgate.cli.internal.replay;

import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.internal.settings.Settings;
import java.util.List;
import java.util.Locale;

/** The time that the logs span, and which fields their requests have. */
final class LogCoverage {

    private final List<String> headers;
    private final boolean[] hasHeader;
    private long first = Long.MAX_VALUE;
    private long last = Long.MIN_VALUE;

    long withoutMethod;
    long withoutPath;
    long withoutHost;
    long withoutStatus;
    long withUser;
    long options;

    LogCoverage(List<String> headers) {
        this.headers = headers;
        this.hasHeader = new boolean[headers.size()];
    }

    void note(LogEntry entry) {

        first = Math.min(first, entry.time());
        last = Math.max(last, entry.time());
        withoutMethod += entry.method().isEmpty() ? 1 : 0;
        withoutPath += entry.target().isEmpty() ? 1 : 0;
        withoutHost += entry.host().isEmpty() ? 1 : 0;
        withoutStatus += entry.status() == 0 ? 1 : 0;
        withUser += entry.user().isEmpty() ? 0 : 1;
        options += entry.method().equals("OPTIONS") ? 1 : 0;
        for (int i = 0; i < hasHeader.length; i++) {
            hasHeader[i] |= !entry.headers().get(i).isEmpty();
        }
    }

    long first() {
        return first;
    }

    long last() {
        return last;
    }

    boolean hasHeader(String name) {
        int index = headers.indexOf(name.toLowerCase(Locale.ROOT));
        return index >= 0 && hasHeader[index];
    }

    boolean namesConsumers(Settings settings) {
        return withUser > 0 || settings.client().apiKeyHeaders().stream().anyMatch(this::hasHeader);
    }
}
