package io.github.headgate.benchmarks.overload.scenario;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The name and the {@code key=value} words of one line of a field file. */
final class Settings {

    /** Times in nanoseconds must fit in a long. */
    private static final double LARGEST = 1e9;

    private final String name;
    private final Map<String, String> unread = new LinkedHashMap<>();

    Settings(String line) {
        String[] words = line.strip().split("\\s+", -1);
        name = words[0];
        require(!name.contains("="), "the line must start with a name");
        for (int i = 1; i < words.length; i++) {
            String[] pair = words[i].split("=", 2);
            require(pair.length == 2, "'" + words[i] + "' is not key=value");
            require(unread.put(pair[0], pair[1]) == null, pair[0] + " is given twice");
        }
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    String name() {
        return name;
    }

    boolean has(String key) {
        return unread.containsKey(key);
    }

    @Nullable
    String text(String key) {
        return unread.remove(key);
    }

    double number(String key, double otherwise) {
        String text = text(key);
        return text == null ? otherwise : parse(key, text);
    }

    /** With {@code otherwise} at 0, the key is required. */
    double positive(String key, double otherwise) {
        double value = number(key, otherwise);
        require(value > 0, key + " must be given, and above 0");
        return value;
    }

    int whole(String key, int otherwise) {
        boolean given = has(key);
        double value = number(key, otherwise);
        require(!given || (value >= 1 && value == Math.rint(value)), key + " must be a whole number above 0");
        return (int) value;
    }

    boolean flag(String key, boolean otherwise) {
        double value = number(key, otherwise ? 1 : 0);
        require(value == 0 || value == 1, key + " must be 0 or 1");
        return value == 1;
    }

    /** {@code a,60:b} is a, and b from second 60 on. */
    Schedule schedule(String key) {
        String text = text(key);
        if (text == null) {
            throw new IllegalArgumentException(key + " must be given");
        }
        String[] parts = text.split(",", -1);
        List<Schedule.Step> steps = new ArrayList<>(List.of(new Schedule.Step(0, parse(key, parts[0]))));
        for (int i = 1; i < parts.length; i++) {
            String[] pair = parts[i].split(":", -1);
            require(pair.length == 2, key + ": '" + parts[i] + "' is not second:value");
            double from = parse(key, pair[0]);
            require(from >= steps.get(i - 1).from(), key + ": the seconds must be in order");
            steps.add(new Schedule.Step(from, parse(key, pair[1])));
        }
        return new Schedule(steps);
    }

    void requireAllRead() {
        require(unread.isEmpty(), "unknown or unused setting " + String.join(", ", unread.keySet()));
    }

    static double parse(String key, String text) {
        require(
                text.matches("(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?"),
                key + ": '" + text + "' is not a number from 0 up");
        double value = Double.parseDouble(text);
        require(value <= LARGEST, key + ": " + text + " is too large");
        return value;
    }
}
