package io.github.headgate.internal.fleet;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The directory's last answers, by id, in the usage file or in Redis. Its methods block, and throw if the store fails. */
public interface StoredAnswers {

    /** Stands for no answer. Writing it removes one. */
    String NONE = "";

    /** Beyond it, the oldest go. A consumer has one for each key, and one for its name. */
    int MOST = 2_000_000;

    /** How long an answer is kept after the directory last gave it. */
    Duration LIFE = Duration.ofDays(30);

    /** An answer that has not changed is stored again only at this age, which spares the store nearly all writes. */
    Duration RENEWAL = Duration.ofDays(1);

    void write(Map<String, String> answers);

    /** An answer for each id. */
    List<String> read(List<String> ids);
}
