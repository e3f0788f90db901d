package io.github.headgate.internal.body;

import io.github.headgate.internal.text.CaseFolding;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The values that {@code body:} selectors ask for. Go and .NET match names in any letter case, so names are folded, and a field that
 * comes twice in any spelling is refused: the upstream might read the other one.
 */
final class SelectedFields {

    /** In bytes. A longer value could be padding that the upstream trims. */
    static final int LONGEST_VALUE = 4096;

    private final Set<String> wanted;
    private final Map<String, String> values = new HashMap<>();

    SelectedFields(Set<String> paths) {
        wanted = paths.stream().map(CaseFolding::fold).collect(Collectors.toUnmodifiableSet());
    }

    static BodyRefusedException valueTooLong() {
        return BodyRefusedException.bad("has a value of over " + LONGEST_VALUE + " bytes where a limit needs one");
    }

    /** Folded. */
    Set<String> paths() {
        return wanted;
    }

    void put(String path, String value) {
        if (value.length() > LONGEST_VALUE) {
            throw valueTooLong();
        }
        if (values.putIfAbsent(path, value) != null) {
            throw BodyRefusedException.fieldTwice();
        }
    }

    /** The path that a form's name stands for, or null if it is not wanted. PHP, Rails and Express write {@code user[email]}. */
    @Nullable
    String pathOfFormName(String name) {
        String path = CaseFolding.fold(name).replace("]", "").replace('[', '.');
        if (wanted.stream().anyMatch(each -> path.startsWith(each + ".")) && !wanted.contains(path)) {
            throw BodyRefusedException.notOneValue();
        }
        return wanted.contains(path) ? path : null;
    }

    @Nullable
    String valueOf(String path) {
        return values.get(CaseFolding.fold(path));
    }
}
