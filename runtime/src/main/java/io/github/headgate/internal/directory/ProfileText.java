package io.github.headgate.internal.directory;

import io.github.headgate.internal.fleet.StoredAnswers;
import io.github.headgate.internal.fleet.Words;
import io.github.headgate.spi.ConsumerProfile;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A profile as it is stored: {@code NAME ZONE ANCHOR SCALE GROUP EXPIRES N}, then N policies, then {@code QUOTA LIMIT} for each limit.
 * Equal profiles have equal texts.
 */
final class ProfileText {

    private static final int FIRST_POLICY = 7;

    private ProfileText() {}

    static String of(ConsumerProfile profile) {
        List<Object> words = new ArrayList<>(List.of(
                profile.name(),
                Objects.toString(profile.zone(), ""),
                Objects.toString(profile.anchor(), ""),
                profile.scale(),
                Objects.toString(profile.group(), ""),
                Objects.toString(profile.expires(), ""),
                profile.policies().size()));
        words.addAll(profile.policies());
        new TreeMap<>(profile.limits()).forEach((quota, limit) -> words.addAll(List.of(quota, limit)));
        return Words.join(words.toArray());
    }

    /** Null unless {@link #of} gave the text. */
    static @Nullable ConsumerProfile parse(String text) {
        if (text.equals(StoredAnswers.NONE)) {
            return null;
        }
        try {
            List<String> words = Words.split(text);
            int firstLimit = FIRST_POLICY + Integer.parseInt(words.get(FIRST_POLICY - 1));
            Map<String, Long> limits = new HashMap<>();
            for (int i = firstLimit; i < words.size(); i += 2) {
                limits.put(words.get(i), Long.valueOf(words.get(i + 1)));
            }
            return new ConsumerProfile(
                    words.get(0),
                    words.subList(FIRST_POLICY, firstLimit),
                    words.get(1).isEmpty() ? null : ZoneId.of(words.get(1)),
                    words.get(2).isEmpty() ? null : LocalDate.parse(words.get(2)),
                    limits,
                    Double.parseDouble(words.get(3)),
                    words.get(4).isEmpty() ? null : words.get(4),
                    words.get(5).isEmpty() ? null : Instant.parse(words.get(5)));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException unreadable) {
            return null;
        }
    }
}
