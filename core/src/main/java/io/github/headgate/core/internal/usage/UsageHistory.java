package io.github.headgate.core.internal.usage;

import java.util.List;
import java.util.Map;

/** The rows of a store, past and present. Its methods block. */
public interface UsageHistory {
    /** A place in the order of a shard's rows, which is that of these components. */
    record Position(String quota, String per, long end, String key) {
        public static final Position START = new Position("", "", 0, "");

        public static Position of(UsageRow row) {
            return new Position(
                    row.quota().name(),
                    row.quota().per().label(),
                    row.period().end(),
                    row.key().id());
        }

        /** The place just behind this one. No key has a line feed, and it sorts before all that one may have. */
        public Position next() {
            return new Position(quota, per, end, key + "\n");
        }
    }

    int MOST_CREDITS_SHOWN = 10_000;

    int shards();

    /** A key's splits lie in its own shard. */
    int shardOf(String key);

    /** The rows from this place on, in order. */
    List<UsageRow> rowsFrom(int shard, Position position, int most);

    /** The notes of the credits that were given for the row, by their ids. */
    Map<String, String> creditsOf(UsageRow row);

    /** The rows are all of one quota. */
    void remove(int shard, List<UsageRow> rows);
}
