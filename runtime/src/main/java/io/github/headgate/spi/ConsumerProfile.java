package io.github.headgate.spi;

import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.QuotaOptions;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * What a {@link ConsumerDirectory} knows of a consumer. The components are those of {@code headgate.consumers.NAME}.
 *
 * <p><b>Application API.</b>
 *
 * @param name what its usage is kept under, and operators see; at most 200 characters
 * @param zone overrides the zone of its quotas
 * @param anchor its months and years start on this date's day
 * @param limits its own limits, by quota name
 * @param scale multiplies the rate limits that select by consumer
 * @param group the name of its organisation, which {@link ConsumerDirectory#findGroup} is asked for
 * @param expires from then on it is unknown
 */
public record ConsumerProfile(
        String name,
        List<String> policies,
        @Nullable ZoneId zone,
        @Nullable LocalDate anchor,
        Map<String, Long> limits,
        double scale,
        @Nullable String group,
        @Nullable Instant expires) {

    private static final int LONGEST_NAME = 200;

    /** @throws IllegalArgumentException if a value is out of range */
    public ConsumerProfile {
        policies = List.copyOf(policies);
        limits = Map.copyOf(limits);
        Assert.isTrue(!name.isBlank() && name.length() <= LONGEST_NAME, "name must have from 1 to 200 characters");
        Assert.isTrue(
                group == null || (!group.isBlank() && group.length() <= LONGEST_NAME),
                "group must have from 1 to 200 characters");
        Assert.isTrue(
                limits.values().stream().allMatch(limit -> limit >= 0 && limit <= QuotaOptions.MAX_LIMIT),
                "limits must be from 0 to 10^15, which in money is ten million");
        Assert.isTrue(ConsumerSettings.isScale(scale), "scale must be " + ConsumerSettings.SCALES);
        Assert.isTrue(anchor == null || Math.abs(anchor.getYear()) <= 9999, "anchor must have a year of four digits");
    }

    /** A consumer that is in no group, and does not expire. */
    public ConsumerProfile(
            String name,
            List<String> policies,
            @Nullable ZoneId zone,
            @Nullable LocalDate anchor,
            Map<String, Long> limits,
            double scale) {
        this(name, policies, zone, anchor, limits, scale, null, null);
    }

    /** A consumer with nothing of its own but its policies. */
    public static ConsumerProfile of(String name, String... policies) {
        return new ConsumerProfile(name, List.of(policies), null, null, Map.of(), 1);
    }
}
