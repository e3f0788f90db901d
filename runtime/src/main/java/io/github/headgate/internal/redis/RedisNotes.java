package io.github.headgate.internal.redis;

import io.github.headgate.core.internal.usage.Notes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The notes in Redis, through {@code notes.lua}. */
record RedisNotes(RedisLink link) implements Notes {

    private static final LuaScript SCRIPT = LuaScript.load("notes.lua");
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    @Override
    public void write(Map<String, String> notes) {
        run(Stream.concat(
                        Stream.of("write"),
                        notes.entrySet().stream().flatMap(note -> Stream.of(note.getKey(), note.getValue())))
                .toList());
    }

    @Override
    public boolean remove(String key) {
        return run(List.of("write", key, "")).get(0).equals("1");
    }

    @Override
    public SortedMap<String, String> list(String prefix, String from, int most) {
        SortedMap<String, String> notes = new TreeMap<>();
        run(List.of("list", from, prefix + "~", Integer.toString(most))).stream()
                .map(member -> member.split("\t", 2))
                .forEach(note -> notes.put(note[0], note[1]));
        return notes;
    }

    @Override
    public long time() {
        return Long.parseLong(run(List.of("time")).get(0));
    }

    @Override
    public String place() {
        return link.names().notes();
    }

    private List<String> run(List<String> arguments) {
        return link.runInBackground(link.connectionOrThrow(), SCRIPT, List.of(place()), arguments, PATIENCE);
    }
}
