package io.github.headgate.internal.binding;

import java.util.ArrayList;
import java.util.List;
import org.springframework.core.env.Environment;

/** What one pass over the configuration shares: the environment, the YAML files as typed, and the mistakes so far. */
public final class ReadContext {

    /** A report stops here, since one mistake in a generated file can repeat thousands of times. */
    public static final int MAX_LISTED_MISTAKES = 100;

    private final Environment environment;
    private final List<Mistake> mistakes = new ArrayList<>();
    private final RawYamlLookup yaml = new RawYamlLookup();

    public ReadContext(Environment environment) {
        this.environment = environment;
    }

    Environment environment() {
        return environment;
    }

    List<Mistake> mistakes() {
        return mistakes;
    }

    RawYamlLookup yaml() {
        return yaml;
    }

    /** Whether the entry is a number or a boolean whose original text is unknown, so that 0123 may have become 83. */
    public boolean mayHaveBeenConverted(PropertyEntry entry) {
        return !(entry.value() instanceof CharSequence) && yaml.scalar(entry) == null;
    }

    /** Ends the pass with an {@link InvalidConfigurationException} if there was any mistake. */
    public void throwIfAnyMistake() {
        if (!mistakes.isEmpty()) {
            throw new InvalidConfigurationException(mistakes.stream().distinct().toList());
        }
    }
}
