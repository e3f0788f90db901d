package io.github.headgate.core.internal.usage;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Thresholds that counts have passed, and whose events wait for the usage file to show that no other process has passed
 * them first. {@link LocalUsage}'s lock guards it.
 */
final class HeldEvents {

    private record Passed(QuotaTerms terms, Usage reached, long from, long to) {}

    private final Map<UsageCounter, List<Passed>> held = new LinkedHashMap<>();
    private final UsageStore.ThresholdListener listener;
    private boolean holding;

    HeldEvents(UsageStore.ThresholdListener listener) {
        this.listener = listener;
    }

    void hold(boolean wanted) {
        holding = wanted;
        if (!holding) {
            List.copyOf(held.keySet()).forEach(counter -> publish(counter, Long.MAX_VALUE));
        }
    }

    void add(UsageCounter counter, QuotaTerms terms, long threshold) {
        held.computeIfAbsent(counter, none -> new ArrayList<>())
                .add(new Passed(
                        terms,
                        Usage.of(terms, counter.period, counter.used, counter.credit),
                        counter.notified,
                        threshold));
        if (!holding) {
            publish(counter, Long.MAX_VALUE);
        }
    }

    /** Another process has published the thresholds up to this count. */
    void dropUpTo(UsageCounter counter, long count) {
        List<Passed> events = held.get(counter);
        if (events != null) {
            events.replaceAll(event -> new Passed(event.terms, event.reached, Math.max(event.from, count), event.to));
        }
    }

    void publish(UsageCounter counter, long upTo) {
        List<Passed> events = held.get(counter);
        if (events == null) {
            return;
        }
        while (!events.isEmpty() && events.get(0).to <= upTo) {
            Passed event = events.remove(0);
            listener.onPassed(event.terms, event.reached, event.from, event.to);
        }
        if (events.isEmpty()) {
            held.remove(counter);
        }
    }
}
