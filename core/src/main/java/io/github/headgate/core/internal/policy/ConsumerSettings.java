package io.github.headgate.core.internal.policy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the file or the directory says of one consumer.
 *
 * @param policies from the directory; the file's are among the attachments
 * @param limits its own limits, by quota name
 * @param scale multiplies the rate limits that select by consumer
 * @param expires from then on it is unknown
 */
public record ConsumerSettings(
        List<String> policies,
        @Nullable ZoneId zone,
        @Nullable LocalDate anchor,
        Map<String, Long> limits,
        double scale,
        @Nullable String group,
        @Nullable Instant expires) {
    public static final ConsumerSettings NONE = new ConsumerSettings(List.of(), null, null, Map.of(), 1, null, null);

    /** The range of {@link #isScale}, for messages. */
    public static final String SCALES = "from 0.001 to a million";

    public static boolean isScale(double scale) {
        return scale >= 0.001 && scale <= 1e6;
    }

    /** A consumer's settings hold only for budgets of its own, and not for those that it shares with others. */
    public static ConsumerSettings of(Caller caller, List<Selector> selectors) {
        ConsumerSettings found = null;
        for (Selector selector : selectors) {
            if (selector.kind() == Selector.Kind.GROUP) {
                return Objects.requireNonNullElse(caller.groupSettings(), NONE);
            }
            found = selector.kind() == Selector.Kind.CREDENTIAL ? caller.consumerSettings() : found;
        }
        return Objects.requireNonNullElse(found, NONE);
    }
}
