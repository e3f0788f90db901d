package io.github.headgate.internal.endpoint.steering;

import io.github.headgate.internal.endpoint.lookup.Fields;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The bodies with which an action is answered. */
final class Answers {

    static final String PREVIEW = "preview";

    private Answers() {}

    static boolean isPreview(Fields fields) {
        return Boolean.TRUE.equals(fields.flag(PREVIEW));
    }

    static Map<String, Object> preview(String affects) {
        return Map.of("affects", affects, "changed", false);
    }

    static Map<String, Object> done(String sentence, Map<String, Object> more) {
        return with(more, sentence, true);
    }

    static Map<String, Object> nothingChanged(String why, Map<String, Object> more) {
        return with(more, "nothing changed: " + why, false);
    }

    static Map<String, Object> warned(Map<String, Object> answer, @Nullable String warning) {
        Map<String, Object> both = new LinkedHashMap<>(answer);
        if (warning != null) {
            both.merge("warning", warning, (first, second) -> first + " " + second);
        }
        return both;
    }

    private static Map<String, Object> with(Map<String, Object> more, String done, boolean changed) {
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("done", done);
        answer.put("changed", changed);
        answer.putAll(new TreeMap<>(more));
        return answer;
    }
}
