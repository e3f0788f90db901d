package io.github.headgate.internal.binding;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;

/**
 * One property of one property source, with the leading steps of its name already consumed.
 *
 * @param path the steps of its name that are still to be read
 * @param rank its source's position in the environment; the lowest has precedence
 * @param variable whether it is an environment variable, in whose name {@code _} may stand for a dot or for a dash
 */
public record PropertyEntry(
        List<Step> path,
        Object value,
        int rank,
        boolean variable,
        @Nullable Origin origin) {

    /**
     * One part of a name, between dots or in brackets.
     *
     * @param exact whether it was written in brackets
     */
    public record Step(String name, boolean exact) {}

    /** The same property, with that many more steps consumed. */
    public PropertyEntry below(int steps) {
        return new PropertyEntry(path.subList(steps, path.size()), value, rank, variable, origin);
    }

    public String name(int steps, String separator) {
        return path.subList(0, steps).stream().map(Step::name).collect(Collectors.joining(separator));
    }

    /** How many steps from {@code start} form one of the names, or 0. A variable may need several, as in DRY_RUN. */
    int stepsMatching(int start, Set<String> relaxedNames) {
        StringBuilder spelled = new StringBuilder();
        int found = 0;
        for (int i = start; i < (variable ? path.size() : Math.min(start + 1, path.size())); i++) {
            found = relaxedNames.contains(
                            spelled.append(RelaxedNames.relaxed(path.get(i).name()))
                                    .toString())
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
