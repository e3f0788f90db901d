package io.github.headgate.config;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** What all nodes of one pass share. */
record Reading(Environment environment, List<Mistake> mistakes, YamlText yaml) {

    Reading(Environment environment) {
        this(environment, new ArrayList<>(), new YamlText());
    }

    /** The result, or null if it added a mistake; a record's own checks are then never the ones to speak. */
    <T> @Nullable T unlessMistakenSince(int mistakesBefore, Supplier<T> build) {
        return mistakes.size() == mistakesBefore ? build.get() : null;
    }

    void throwIfMistaken() {
        if (!mistakes.isEmpty()) {
            throw new InvalidConfigurationException(mistakes.stream().distinct().toList());
        }
    }
}
