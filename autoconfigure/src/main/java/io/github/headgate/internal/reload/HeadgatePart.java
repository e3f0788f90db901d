package io.github.headgate.internal.reload;

import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.PropertyEntry;
import io.github.headgate.internal.binding.PropertySourceScanner;
import io.github.headgate.internal.binding.ReadContext;
import io.github.headgate.internal.binding.RelaxedNames;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * What one file has under {@code headgate}, as far as it takes to judge a change.
 *
 * @param encrypted the values that Spring Cloud decrypts, which it does only at start-up and on a refresh
 * @param saysNoPolicies whether it has {@code global-policies: []}, which no truncation leaves behind
 */
record HeadgatePart(int hash, List<String> encrypted, boolean saysNoPolicies) {

    /** Null if it has no value there. A file that is cut off after {@code headgate:} has none. */
    static @Nullable HeadgatePart of(List<Document> file) {
        ConfigurableEnvironment alone = new AbstractEnvironment() {};
        file.forEach(document -> alone.getPropertySources().addLast(document.source()));
        ReadContext context = new ReadContext(alone);
        List<String> lines = PropertySourceScanner.under("headgate", alone).stream()
                .filter(entry -> !isBareKey(entry, context))
                .map(entry -> RelaxedNames.relaxed(entry.name(entry.path().size(), "")) + "=" + entry.value())
                .toList();
        return lines.isEmpty()
                ? null
                : new HeadgatePart(
                        lines.hashCode(),
                        lines.stream()
                                .filter(line -> line.contains("={cipher}"))
                                .toList(),
                        lines.contains("globalpolicies=") || lines.contains("globalpolicies=[]"));
    }

    private static boolean isBareKey(PropertyEntry entry, ReadContext context) {
        return entry.value().equals("")
                && new ConfigNode(context, "", List.of(entry.below(entry.path().size()))).isBlank();
    }
}
