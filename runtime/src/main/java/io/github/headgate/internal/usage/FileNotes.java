package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.Notes;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The notes in the usage file. */
record FileNotes(UsageFile file) implements Notes {

    @Override
    public void write(Map<String, String> notes) {
        file.write(database -> write(database, notes));
    }

    /** Within a transaction. */
    static int write(Database database, Map<String, String> notes) throws SQLException {
        Map<Boolean, List<Map.Entry<String, String>>> removed = notes.entrySet().stream()
                .collect(Collectors.partitioningBy(note -> note.getValue().isEmpty()));
        return database.runForEach("DELETE FROM notes WHERE key = ?", removed.getOrDefault(true, List.of()), note ->
                        new Object[] {note.getKey()})
                + database.runForEach(
                        "REPLACE INTO notes VALUES (?, ?)", removed.getOrDefault(false, List.of()), note ->
                                new Object[] {note.getKey(), note.getValue()});
    }

    @Override
    public boolean remove(String key) {
        return file.write(database -> database.number("DELETE FROM notes WHERE key = ? RETURNING 1", key)) > 0;
    }

    @Override
    public SortedMap<String, String> list(String prefix, String from, int most) {
        SortedMap<String, String> notes = new TreeMap<>();
        file.read(database -> database.query(
                        row -> Map.entry(row.getString(1), row.getString(2)),
                        "SELECT key, text FROM notes WHERE key >= ? AND key < ? ORDER BY key LIMIT " + most,
                        from,
                        prefix + "~"))
                .forEach(note -> notes.put(note.getKey(), note.getValue()));
        return notes;
    }

    @Override
    public long time() {
        return System.currentTimeMillis();
    }

    @Override
    public String place() {
        return file.path().toString();
    }
}
