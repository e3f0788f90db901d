package io.github.headgate.internal.endpoint.view;

import java.time.Duration;
import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;

/** Figures as they read in a sentence. */
public final class Phrases {

    private Phrases() {}

    /** Rounded up, as in {@code Retry-After}. */
    public static long seconds(Duration time) {
        return time.plusNanos(999_999_999).toSeconds();
    }

    /** Such as {@code 25 s}, {@code 30 min} or {@code 1 h 30 min}. */
    public static String time(Duration time) {
        Duration whole = Duration.ofSeconds(seconds(time));
        if (whole.toMinutes() == 0) {
            return whole.toSeconds() + " s";
        } else if (whole.toHours() == 0) {
            return twoUnits(whole.toMinutes() + " min", whole.toSecondsPart(), " s");
        } else if (whole.toDays() == 0) {
            return twoUnits(whole.toHours() + " h", whole.toMinutesPart(), " min");
        }
        return twoUnits(count(whole.toDays(), "day"), whole.toHoursPart(), " h");
    }

    private static String twoUnits(String first, int second, String unit) {
        return second == 0 ? first : first + " " + second + unit;
    }

    /** It says 0% and 100% only where that is exact. */
    public static String percent(double share) {
        if (share > 0 && share < 0.01) {
            return "under 1%";
        }
        return (share >= 1 ? Math.round(100 * share) : Math.min(99, Math.round(100 * share))) + "%";
    }

    /** Such as {@code 1 instance} or {@code 1,200 instances}. */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** The first few, and how many more there are. */
    public static String list(Collection<String> names) {
        int shown = 5;
        return names.stream().limit(shown).collect(Collectors.joining(", "))
                + (names.size() > shown ? " and " + (names.size() - shown) + " more" : "");
    }
}
