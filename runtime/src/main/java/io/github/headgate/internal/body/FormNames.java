package io.github.headgate.internal.body;

import io.github.headgate.internal.text.CaseFolding;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells which selected field a form's name stands for. {@code user.email} and {@code user[email]} are one field. A name
 * that only some servers take for it is refused: {@code [user][email]} and {@code user[email]x} in Express and Rails,
 * {@code !user.email} and {@code user['email']} in Spring, and {@code user.name} for {@code user_name} in PHP.
 */
final class FormNames {

    /** Names the charset of the form's other fields (RFC 7578, section 4.6). */
    static final String CHARSET_FIELD = "_charset_";

    /** What some server skips before a name, or takes for the end of a step. PHP ends a name at a zero byte. */
    private static final Pattern BREAKS = Pattern.compile("[\\[\\].'\"!\\x00\\ufeff]+");

    private static final Pattern STEP_IN_BRACKETS = Pattern.compile("\\[([^\\[\\]]++)]");
    private static final Pattern AFTER_BRACKETS = Pattern.compile("][^\\[]++");

    private final Set<String> paths;

    /** These match a name in which each run of breaks has become one dot. */
    private final Pattern firstSteps;

    private final Pattern wholePaths;

    /** The paths are folded. */
    FormNames(Set<String> paths) {
        this.paths = paths;
        this.firstSteps = anyOf(paths.stream().map(path -> path.split("\\.", 2)[0]));
        this.wholePaths = anyOf(paths.stream());
    }

    private static Pattern anyOf(Stream<String> paths) {
        return Pattern.compile(paths.map(path ->
                        Stream.of(path.split("_", -1)).map(Pattern::quote).collect(Collectors.joining("[_ .]")))
                .collect(Collectors.joining("|", "[.\\s]*(?:", ")(?:\\.|$)")));
    }

    /** Null if it is not selected. */
    @Nullable
    String pathOf(String name) {
        String folded = CaseFolding.fold(name);
        if (paths.contains(folded) || folded.equals(CHARSET_FIELD)) {
            return folded;
        }
        if (!begins(firstSteps, folded)) {
            return null;
        }
        String dotted = STEP_IN_BRACKETS.matcher(folded).replaceAll(".$1");
        if (paths.contains(dotted)) {
            return dotted;
        }
        if (begins(wholePaths, folded)
                || begins(wholePaths, AFTER_BRACKETS.matcher(folded).replaceAll("]"))) {
            throw unclear();
        }
        return null;
    }

    /** Whether a longer name that begins like this could stand for a selected field. */
    boolean mayLeadToOne(String name) {
        return begins(firstSteps, CaseFolding.fold(name));
    }

    static BodyRefusedException unclear() {
        return BodyRefusedException.bad(
                "has a list, an object or a name that servers read differently where a limit needs one value");
    }

    private static boolean begins(Pattern start, String name) {
        return start.matcher(BREAKS.matcher(name).replaceAll(".")).lookingAt();
    }
}
