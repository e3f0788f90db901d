package io.github.headgate.internal.fleet;

import io.github.headgate.core.internal.override.Fleet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Publishes this instance's figures, and keeps those of the whole fleet. One thread at a time exchanges them. */
public final class MemberReports {

    /** Three reports, so that a late one does not drop its instance. */
    private static final Duration LIFE = Duration.ofSeconds(3);

    /** A report is {@code ID NAME CONFIGURATION@APPLICATION}, then {@code OUTCOME TOTAL PER_SECOND} for each outcome. */
    private static final int WORDS = 3;

    public final String ownId = UUID.randomUUID().toString();

    private Map<String, Long> totalBefore = Map.of();
    private long nanosBefore;
    private volatile List<Fleet.Member> members = List.of();

    public List<Fleet.Member> members() {
        return members;
    }

    public void exchange(StoredScript reports, Fleet.Self self, long nanos) {
        List<Object> words =
                new ArrayList<>(List.of(ownId, self.name(), self.configuration() + "@" + self.application()));
        double seconds = (double) Math.max(1, nanos - nanosBefore) / 1e9;
        self.total()
                .forEach((outcome, total) -> words.addAll(List.of(
                        outcome, total, (double) (total - totalBefore.getOrDefault(outcome, total)) / seconds)));
        totalBefore = self.total();
        nanosBefore = nanos;
        Map<String, Fleet.Member> latest = new HashMap<>();
        reports.run(List.of(Words.join(words.toArray()), Long.toString(LIFE.toMillis()))).stream()
                .flatMap(report -> Stream.ofNullable(parse(report)))
                .forEach(member -> latest.put(member.id(), member));
        members = latest.values().stream()
                .sorted(Comparator.comparing(Fleet.Member::name).thenComparing(Fleet.Member::id))
                .toList();
    }

    private static Fleet.@Nullable Member parse(String report) {
        try {
            List<String> words = Words.split(report);
            Map<String, Long> total = new TreeMap<>();
            Map<String, Double> perSecond = new TreeMap<>();
            for (int i = WORDS; i + WORDS <= words.size(); i += WORDS) {
                total.put(words.get(i), Long.valueOf(words.get(i + 1)));
                perSecond.put(words.get(i), Double.valueOf(words.get(i + 2)));
            }
            String[] digests = words.get(2).split("@", 2);
            return new Fleet.Member(
                    words.get(0), words.get(1), digests.length > 1 ? digests[1] : "", digests[0], total, perSecond);
        } catch (IllegalArgumentException | IndexOutOfBoundsException unreadable) {
            return null;
        }
    }
}
