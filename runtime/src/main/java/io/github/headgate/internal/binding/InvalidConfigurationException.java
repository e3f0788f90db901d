package io.github.headgate.internal.binding;

import java.util.List;
import java.util.stream.Collectors;

/** Every mistake that one pass over {@code headgate.*} found. */
public final class InvalidConfigurationException extends RuntimeException {

    private static final long serialVersionUID = 1;
    private static final int MOST_LISTED = ReadContext.MAX_LISTED_MISTAKES;

    private final transient List<Mistake> mistakes;

    public InvalidConfigurationException(List<Mistake> mistakes) {
        super(report(mistakes));
        this.mistakes = List.copyOf(mistakes);
    }

    public List<Mistake> mistakes() {
        return mistakes;
    }

    private static String report(List<Mistake> mistakes) {
        return "Headgate's configuration has " + (mistakes.size() == 1 ? "a mistake:" : mistakes.size() + " mistakes:")
                + mistakes.stream()
                        .limit(MOST_LISTED)
                        .map(mistake -> "\n\n  " + mistake)
                        .collect(Collectors.joining())
                + (mistakes.size() > MOST_LISTED ? "\n\n  ...and " + (mistakes.size() - MOST_LISTED) + " more." : "");
    }
}
