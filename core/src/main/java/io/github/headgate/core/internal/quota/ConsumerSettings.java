package io.github.headgate.core.internal.quota;

import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the file or the directory says of one consumer.
 *
 * @param policies from the directory; the file's are among the attachments
 * @param limits its own limits, by quota name
 * @param scale multiplies the rate limits that select by consumer
 */
public record ConsumerSettings(
        List<String> policies,
        @Nullable ZoneId zone,
        @Nullable LocalDate anchor,
        Map<String, Long> limits,
        double scale) {
    public static final ConsumerSettings NONE = new ConsumerSettings(List.of(), null, null, Map.of(), 1);

    /** The range of {@link #isScale}, for messages. */
    public static final String SCALES = "from 0.001 to a million";

    public static boolean isScale(double scale) {
        return scale >= 0.001 && scale <= 1e6;
    }

    /** A caller whose consumer may have settings of its own. */
    public interface Source {
        /** Null if it has none. */
        @Nullable
        ConsumerSettings consumerSettings();
    }

    /** A consumer's settings hold only for budgets of its own, and not for those that it shares with others. */
    public static ConsumerSettings of(Caller caller, List<Selector> selectors) {
        ConsumerSettings own = caller instanceof Source source ? source.consumerSettings() : null;
        if (own != null) {
            for (Selector selector : selectors) {
                if (ExtendedSelectors.plain(selector).equals(Selector.CREDENTIAL)) {
                    return own;
                }
            }
        }
        return NONE;
    }
}
