package io.github.headgate.core.internal.usage;

import java.util.List;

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
    }

    int shards();

    /** The next rows, in order. */
    List<UsageRow> rowsAfter(int shard, Position position, int most);

    /** The rows are all of one quota. */
    void remove(int shard, List<UsageRow> rows);
}
