package io.github.headgate.core.internal.policy;

import java.util.List;
import java.util.stream.Stream;

/** A quota's {@code report-by}: what splits its report and its events. */
public record ReportBy(boolean day, List<Selector> selectors) {

    public static final ReportBy NOTHING = new ReportBy(false, List.of());

    public boolean isEmpty() {
        return !day && selectors.isEmpty();
    }

    /** As reports and events call them. */
    public List<String> names() {
        return Stream.concat(
                        day ? Stream.of("day") : Stream.empty(),
                        selectors.stream().map(ReportBy::nameOf))
                .toList();
    }

    public static String nameOf(Selector selector) {
        return selector.kind() == Selector.Kind.CREDENTIAL ? "consumer" : selector.toString();
    }
}
