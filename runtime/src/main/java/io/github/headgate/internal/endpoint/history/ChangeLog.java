package io.github.headgate.internal.endpoint.history;

import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.internal.endpoint.view.GatewayOverview;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The latest changes with their reasons. A factor or limit is noted once it has moved by a quarter. */
public final class ChangeLog {

    private static final int KEPT = 200;
    private static final double NOTABLE = 1.25;
    private static final double NO_LIMIT = Double.MAX_VALUE;

    /** {@code policy} is empty for a change to the whole gateway. */
    public record Change(long at, String policy, String what, String reason) {}

    private record Subject(String policy, String kind, String service) {}

    private record Noted(double value, String reason) {}

    private final Clock clock;
    private final Deque<Change> latest = new ArrayDeque<>();
    private Map<Subject, Noted> noted = Map.of();
    private @Nullable GatewayOverview before;

    public ChangeLog(Clock clock) {
        this.clock = clock;
    }

    public synchronized void add(String policy, String what, String reason) {
        latest.addFirst(new Change(clock.millis(), policy, what, reason));
        if (latest.size() > KEPT) {
            latest.removeLast();
        }
    }

    /** Newest first. */
    public synchronized List<Change> all() {
        return List.copyOf(latest);
    }

    public synchronized void observe(GatewayOverview now) {
        if (before != null) {
            compareGateway(before, now);
        }
        before = now;
        Map<Subject, Noted> current = new HashMap<>();
        now.policies().forEach((name, policy) -> {
            if (policy.services() != null) {
                policy.services()
                        .forEach((service, state) ->
                                follow(new Subject(name, "factor", service), state.factor(), state.reason(), current));
            } else if (policy.reason() != null) {
                follow(new Subject(name, "factor", ""), policy.factor(), policy.reason(), current);
            }
            policy.concurrency()
                    .forEach((service, state) -> follow(
                            new Subject(name, "limit", service),
                            state.limiting() ? state.limit() : NO_LIMIT,
                            state.reason(),
                            current));
        });
        noted = current;
    }

    private void follow(Subject subject, double value, String reason, Map<Subject, Noted> current) {
        Noted last = noted.getOrDefault(subject, new Noted(value, reason));
        boolean moved = Math.max(value / last.value(), last.value() / value) >= NOTABLE;
        // A factor that is at its minimum already cannot show a new cause by moving.
        boolean newCause = subject.kind().equals("factor")
                && value <= last.value()
                && value < 1
                && !cause(reason).equals(cause(last.reason()));
        if (moved || newCause) {
            String of = subject.service().isEmpty() ? "" : " of " + subject.service();
            add(
                    subject.policy(),
                    subject.kind() + of + (moved ? " " + shown(last.value()) + " → " : " at ") + shown(value),
                    reason);
        }
        current.put(subject, moved || newCause ? new Noted(value, reason) : last);
    }

    private static String shown(double value) {
        return value == NO_LIMIT ? "none" : Figures.rounded(value);
    }

    private static String cause(String reason) {
        return reason.replaceFirst("\\d.*", "");
    }

    private void compareGateway(GatewayOverview old, GatewayOverview now) {
        if (now.generation() != old.generation()) {
            add("", "generation " + now.generation(), "the configuration was reloaded");
            now.reloadWarnings().forEach(warning -> add("", "usage starts afresh", warning));
        }
        if (now.reloadError() != null && !now.reloadError().equals(old.reloadError())) {
            add("", "reload refused", "the running generation stays");
        }
        if (now.usage() != null
                && old.usage() != null
                && now.usage().up() != old.usage().up()) {
            add(
                    "",
                    now.usage().up() ? "usage is saved again" : "usage is not being saved",
                    Objects.requireNonNullElse(now.usage().problem(), ""));
        }
        if (now.directory() != null
                && old.directory() != null
                && now.directory().up() != old.directory().up()) {
            add(
                    "",
                    now.directory().up() ? "the directory is back" : "the directory fails",
                    Objects.requireNonNullElse(now.directory().problem(), ""));
        }
        GatewayOverview.Redis redis = now.redis();
        if (redis != null && old.redis() != null && redis.up() != old.redis().up()) {
            add(
                    "",
                    redis.up() ? "Redis is back" : "Redis is unreachable",
                    Objects.requireNonNullElse(redis.problem(), ""));
        }
    }
}
