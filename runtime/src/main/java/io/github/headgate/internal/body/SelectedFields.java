package io.github.headgate.internal.body;

import io.github.headgate.internal.text.CaseFolding;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The values that {@code body:} selectors ask for. A request can be read in several ways, such as by its query or by its
 * body, and there is no telling which the upstream takes. So a value counts if any {@link Reading} finds it, and the
 * request is refused if two find different ones. Go and .NET match names in any letter case, so names are folded.
 */
final class SelectedFields {

    /** In bytes. A longer value could be padding that the upstream trims. */
    static final int LONGEST_VALUE = 4096;

    /** What Java decodes bytes to that are not of the charset. */
    static final char UNDECODABLE = '\ufffd';

    private final Set<String> wanted;
    private final Map<String, String> values = new ConcurrentHashMap<>();
    private @Nullable FormNames formNames;

    SelectedFields(Set<String> paths) {
        wanted = paths.stream().map(CaseFolding::fold).collect(Collectors.toUnmodifiableSet());
    }

    static BodyRefusedException valueTooLong() {
        return BodyRefusedException.bad("has a value of over " + LONGEST_VALUE + " bytes where a limit needs one");
    }

    static BodyRefusedException notUtf8() {
        return BodyRefusedException.bad("has text that is not clearly UTF-8 where a limit needs a value");
    }

    /** Folded. */
    Set<String> paths() {
        return wanted;
    }

    /** Made at first need, since most bodies are JSON. */
    FormNames formNames() {
        if (formNames == null) {
            formNames = new FormNames(wanted);
        }
        return formNames;
    }

    @Nullable
    String valueOf(String path) {
        return values.get(CaseFolding.fold(path));
    }

    Reading newReading() {
        return new Reading();
    }

    /** One way to read the request. Servers differ on which of a field's two values counts, so it may find only one. */
    final class Reading {

        private final Set<String> found = new HashSet<>();

        /**
         * Some servers heed the declared charset and others take UTF-8, so only one of the two may make sense of the
         * bytes, unless they agree.
         */
        void put(String path, byte[] bytes, Charset declared) {
            String value = new String(bytes, declared);
            String asUtf8 = new String(bytes, StandardCharsets.UTF_8);
            if (value.indexOf(UNDECODABLE) >= 0 || (!value.equals(asUtf8) && asUtf8.indexOf(UNDECODABLE) < 0)) {
                throw notUtf8();
            }
            put(path, value);
        }

        void put(String path, String value) {
            if (value.length() > LONGEST_VALUE) {
                throw valueTooLong();
            }
            if (path.equals(FormNames.CHARSET_FIELD)) {
                if (!value.isEmpty() && !value.equalsIgnoreCase("UTF-8")) {
                    throw BodyType.unreadable();
                }
            } else if (!found.add(path)) {
                throw BodyRefusedException.fieldTwice();
            } else if (!values.computeIfAbsent(path, first -> value).equals(value)) {
                throw BodyRefusedException.bad(
                        "and its query, or two readings of them, differ in a field that a limit needs");
            }
        }
    }
}
