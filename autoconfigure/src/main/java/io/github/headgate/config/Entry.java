package io.github.headgate.config;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;

/**
 * One property of one source, seen from some depth.
 *
 * @param path the steps of its name that are still to be read
 * @param rank its source's place; the lowest wins
 * @param variable whether it is an environment variable, whose name has lost its case and where its words join
 */
record Entry(
        List<Step> path,
        Object value,
        int rank,
        boolean variable,
        @Nullable Origin origin) {

    /** @param exact whether it was written in brackets */
    record Step(String name, boolean exact) {}

    Entry below(int steps) {
        return new Entry(path.subList(steps, path.size()), value, rank, variable, origin);
    }

    String name(int steps, String separator) {
        return path.subList(0, steps).stream().map(Step::name).collect(Collectors.joining(separator));
    }

    /** How many steps from {@code start} spell one of the relaxed names; 0 if none do. */
    int stepsSpelling(int start, Set<String> relaxedNames) {
        StringBuilder spelled = new StringBuilder();
        int found = 0;
        for (int i = start; i < (variable ? path.size() : Math.min(start + 1, path.size())); i++) {
            found = relaxedNames.contains(
                            spelled.append(Names.relaxed(path.get(i).name())).toString())
                    ? i + 1 - start
                    : found;
        }
        return found;
    }

    /** True for {@code key:}, {@code key: []} and {@code key: {}}. */
    boolean isEmpty() {
        return path.isEmpty()
                && Set.of("", "[]", "{}").contains(value.toString().strip());
    }
}
