package io.github.headgate.internal.endpoint.lookup;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.internal.identity.IpAddresses;
import io.github.headgate.internal.logging.RecentRefusals;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers {@code reports/refusals}.
 *
 * @param refusals the newest first, and of those that are alike only the last
 * @param total how many there are, where there are more than it lists
 */
public record RefusalReport(List<Row> refusals, int total) {

    private static final int MOST_ROWS = 100;
    private static final Pattern ID = Pattern.compile("\\b\\p{XDigit}{" + RecentRefusals.ID_LENGTH + "}\\b");

    /**
     * One refusal.
     *
     * @param sentence the cause in words
     * @param resettable whether a {@code reset} with this id lifts it
     */
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public record Row(
            String id,
            String time,
            int status,
            String cause,
            String sentence,
            @Nullable String consumer,
            String address,
            String policy,
            String limit,
            String key,
            @Nullable String traceId,
            long alike,
            boolean resettable) {}

    public static RefusalReport of(RecentRefusals recent, Fields fields) {
        String id = idIn(fields, "id");
        String consumer = fields.text("consumer");
        Target.Network range =
                fields.read("address", "an IP address or a CIDR range", text -> IpAddresses.network(text, 128));
        List<RecentRefusals.Refused> found = (id == null ? recent.latest().stream() : recent.find(id).stream())
                .filter(refused -> consumer == null || isOf(consumer, refused.cause()))
                .filter(refused ->
                        range == null || overlaps(range, refused.cause().address()))
                .toList();
        return new RefusalReport(
                found.stream().limit(MOST_ROWS).map(RefusalReport::rowOf).toList(), found.size());
    }

    /** It may be pasted with the error around it. Null if the field is left out. */
    public static @Nullable String idIn(Fields fields, String field) {
        return fields.read(
                field,
                "the id in a refusal's body, which has 32 hex digits",
                text -> ID.matcher(text)
                        .results()
                        .map(found -> found.group().toLowerCase(Locale.ROOT))
                        .findFirst()
                        .orElse(null));
    }

    public static boolean isResettable(RecentRefusals.Cause cause) {
        return cause.reason() == Reason.OVER_RATE || cause.reason() == Reason.OVER_QUOTA;
    }

    /** A group is refused by its key. */
    private static boolean isOf(String consumer, RecentRefusals.Cause cause) {
        return consumer.equalsIgnoreCase(cause.consumer())
                || Stream.of(cause.key().key().split("\\|", -1)).anyMatch(consumer::equalsIgnoreCase);
    }

    /** An IPv6 client's address is a network too. */
    private static boolean overlaps(Target.Network range, String address) {
        Target.Network client = IpAddresses.network(address, 128);
        return client != null && (range.contains(client) || client.contains(range));
    }

    private static Row rowOf(RecentRefusals.Refused refused) {
        RecentRefusals.Cause cause = refused.cause();
        return new Row(
                refused.id(),
                refused.time().toString(),
                cause.status(),
                cause.reason().label(),
                Outcomes.reasonOf(cause.reason(), cause.policy()),
                cause.consumer(),
                cause.address(),
                cause.policy(),
                cause.key().limit(),
                cause.key().key(),
                refused.traceId(),
                refused.alike(),
                isResettable(cause));
    }
}
