package io.github.headgate.internal.redis;

import io.github.headgate.internal.fleet.StoredAnswers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The directory's last answers in Redis, where the whole fleet finds them.
 *
 * @param most how many are kept
 */
record RedisAnswers(RedisLink link, int most) implements StoredAnswers {

    private static final LuaScript CONSUMERS = LuaScript.load("consumers.lua");
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    @Override
    public void write(Map<String, String> answers) {
        List<String> pairs = new ArrayList<>();
        answers.forEach((id, answer) -> pairs.addAll(List.of(id, answer)));
        run("write", pairs);
    }

    @Override
    public List<String> read(List<String> ids) {
        return run("read", ids);
    }

    private List<String> run(String action, List<String> items) {
        List<String> arguments = new ArrayList<>(List.of(
                action, Long.toString(LIFE.toSeconds()), Long.toString(RENEWAL.toSeconds()), Integer.toString(most)));
        arguments.addAll(items);
        KeyNames names = link.names();
        return link.runInBackground(
                link.connectionOrThrow(),
                CONSUMERS,
                List.of(names.consumers("answers"), names.consumers("ages")),
                arguments,
                PATIENCE);
    }
}
