package io.github.headgate.internal.endpoint.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers {@code reports/customers}: rows of the usage report, each with its plan.
 *
 * @param today in UTC, by the clock that quotas follow
 * @param quotas all that are configured, each summed over the rows that match
 * @param rows one page of those, of which there are {@code total}
 * @param partial whether the report has more rows than were searched
 */
public record CustomerReport(String today, List<Quota> quotas, List<Row> rows, long total, boolean partial) {

    /** One quota's name. {@code reportBy} is what the usage report can split it by. */
    public record Quota(String name, String unit, List<String> reportBy, long keys, long atLimit, Number used) {}

    /**
     * One key in one period. Its {@code used}, {@code limit} and {@code credited} are the export's.
     *
     * @param consumer whose key it is, if anyone's
     * @param plan the policies that give it this quota; none if that cannot be told
     * @param limitNow set if the plan has changed since the key's last request
     * @param remaining by the present plan, with the credits; null if that no longer has the quota
     * @param present whether its period is the one that a credit would go to
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Row(
            String quota,
            String key,
            @Nullable String consumer,
            @Nullable String group,
            List<String> plan,
            String unit,
            Number used,
            Number limit,
            Number credited,
            @Nullable Number limitNow,
            @Nullable Number remaining,
            String from,
            @Nullable String to,
            boolean present,
            boolean complete) {}
}
