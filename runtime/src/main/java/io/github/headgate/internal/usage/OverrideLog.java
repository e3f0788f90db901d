package io.github.headgate.internal.usage;

import io.github.headgate.internal.fleet.StoredScript;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One application's log of overrides in the usage file. It takes the arguments of {@code overrides.lua} and gives its
 * reply, with the wall clock in place of Redis's.
 */
record OverrideLog(UsageFile file, String application, Clock clock) implements StoredScript {

    /** A file, unlike Redis, does not lose its log while it is open. */
    private static final String LOG_ID = "file";

    private static final Pattern NUMBER = Pattern.compile("\\d+");
    private static final int FIRST_ENTRY = 5;
    private static final int WORDS_AN_ENTRY = 3;

    @Override
    public List<String> run(List<String> arguments) {
        long lastRead = Long.parseLong(arguments.get(1));
        int most = Integer.parseInt(arguments.get(3));
        List<String> obsolete = NUMBER.matcher(arguments.get(4))
                .results()
                .map(MatchResult::group)
                .toList();
        List<List<String>> added = IntStream.iterate(FIRST_ENTRY, i -> i < arguments.size(), i -> i + WORDS_AN_ENTRY)
                .mapToObj(i -> arguments.subList(i, i + WORDS_AN_ENTRY))
                .toList();
        long now = clock.millis();
        if (!obsolete.isEmpty() || !added.isEmpty()) {
            write(obsolete, added, now);
        }
        List<String> entries =
                file.read(database -> database.query(row -> row.getString(1), """
                SELECT number || ' ' || ends || ' ' || kept_until || ' ' || entry FROM overrides
                WHERE number > ? AND application = ? ORDER BY number LIMIT ?""", lastRead, application, most));
        // Read again, since the reader counts the time left from this, and opening the file may have taken a while.
        List<String> reply = new ArrayList<>(List.of(Long.toString(clock.millis()), LOG_ID));
        reply.addAll(entries);
        return reply;
    }

    private void write(List<String> obsolete, List<List<String>> added, long now) {
        file.write(database -> {
            database.runForEach("DELETE FROM overrides WHERE number = ?", obsolete, number -> new Object[] {number});
            return database.runForEach(
                    "INSERT INTO overrides (application, ends, kept_until, entry) VALUES (?, ?, ?, ?)",
                    added,
                    entry -> new Object[] {
                        application,
                        endOf(Long.parseLong(entry.get(0)), now),
                        now + Long.parseLong(entry.get(1)),
                        entry.get(2)
                    });
        });
    }

    /** Removes all entries that nobody needs any more, also those of an application that no longer runs. */
    void prune() {
        file.write(database -> database.number("DELETE FROM overrides WHERE kept_until <= ?", clock.millis()));
    }

    /** One that was ended stays so, even if the clock steps back. */
    private static long endOf(long millisLeft, long now) {
        return millisLeft == 0 ? 0 : now + millisLeft;
    }
}
