package io.github.headgate.internal.usage;

import io.github.headgate.internal.fleet.StoredAnswers;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The directory's last answers in the usage file. Only an answer to keep creates the file. */
record FileAnswers(UsageFile file, Clock clock) implements StoredAnswers {

    private static final String PUT = """
            INSERT INTO consumers (id, answer, answered) VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET answer = ?2, answered = ?3 WHERE answer != ?2 OR answered <= ?3 - ?4""";

    @Override
    public void write(Map<String, String> answers) {
        Map<Boolean, List<String>> gone =
                answers.keySet().stream().collect(Collectors.partitioningBy(id -> NONE.equals(answers.get(id))));
        List<String> removed = gone.getOrDefault(true, List.of());
        List<String> kept = gone.getOrDefault(false, List.of());
        if (kept.isEmpty() && !file.exists()) {
            return;
        }
        long now = clock.instant().getEpochSecond();
        file.write(database -> {
            database.runForEach("DELETE FROM consumers WHERE id = ?", removed, id -> new Object[] {id});
            return database.runForEach(PUT, kept, id -> new Object[] {id, answers.get(id), now, RENEWAL.toSeconds()});
        });
    }

    @Override
    public List<String> read(List<String> ids) {
        if (!file.exists()) {
            return Collections.nCopies(ids.size(), NONE);
        }
        return file.read(database -> {
            List<String> answers = new ArrayList<>();
            for (String id : ids) {
                answers.add(Objects.requireNonNullElse(
                        database.text("SELECT answer FROM consumers WHERE id = ? AND answered > ?", id, oldest()),
                        NONE));
            }
            return answers;
        });
    }

    private long oldest() {
        return clock.instant().minus(LIFE).getEpochSecond();
    }

    /** Removes those that are too old, and then the oldest beyond {@code most}. */
    void prune(int most) {
        file.write(database -> {
            database.run("DELETE FROM consumers WHERE answered <= ?", oldest());
            long excess = database.number("SELECT count(*) FROM consumers") - most;
            if (excess > 0) {
                database.run(
                        "DELETE FROM consumers WHERE id IN (SELECT id FROM consumers ORDER BY answered LIMIT ?)",
                        excess);
            }
            return excess;
        });
    }
}
