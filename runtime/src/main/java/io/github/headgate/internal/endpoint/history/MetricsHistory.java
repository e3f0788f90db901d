package io.github.headgate.internal.endpoint.history;

import io.github.headgate.internal.endpoint.view.LimiterView;
import io.github.headgate.internal.endpoint.view.PolicyView;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The last 15 minutes of each policy that has had traffic, a point a second, in about 40 KB for each. */
public final class MetricsHistory {

    static final int MAX_POLICIES = 256;
    private static final int POINTS = 900;
    private static final List<String> COLUMNS = List.of(
            "allowed",
            "limited",
            "shed",
            "wouldReject",
            "factor",
            "latencyMs",
            "errorRate",
            "limit",
            "inFlight",
            "waiting");
    private static final int RATES = 4;
    private static final int UNTROUBLED_POINTS = 60;

    /**
     * What the charts draw.
     *
     * @param time epoch seconds; {@code series} has a value for each
     * @param rates each policy's latest requests a second, by outcome
     */
    public record Report(
            List<Double> time,
            Map<String, float[]> series,
            Map<String, Map<String, Float>> rates,
            List<ChangeLog.Change> changes) {}

    private static final class Track {
        final float[][] columns = new float[COLUMNS.size()][POINTS];
        final long first;
        long lastBusy;
        long lastTroubled = -POINTS;

        Track(long first) {
            this.first = first;
        }
    }

    private final long[] millis = new long[POINTS];
    private final Map<String, Track> tracks = new HashMap<>();
    private Map<String, PolicyView> before = Map.of();
    private long nanosBefore;
    private long count;

    public synchronized void observe(Map<String, PolicyView> policies, long epochMillis, long nanos) {
        double seconds = Math.max(nanos - nanosBefore, 1) / 1e9;
        millis[(int) (count % POINTS)] = epochMillis;
        tracks.entrySet()
                .removeIf(track -> !policies.containsKey(track.getKey()) || count - track.getValue().lastBusy > POINTS);
        policies.forEach((name, now) -> add(name, point(before.getOrDefault(name, now), now, seconds)));
        before = policies;
        nanosBefore = nanos;
        count++;
    }

    private void add(String policy, double[] point) {
        boolean busy = Arrays.stream(point, 0, RATES).sum() > 0;
        if (isTroubled(point) && tracks.size() >= MAX_POLICIES && !tracks.containsKey(policy)) {
            dropAnUntroubledTrack();
        }
        Track track = busy && tracks.size() < MAX_POLICIES
                ? tracks.computeIfAbsent(policy, name -> new Track(count))
                : tracks.get(policy);
        if (track != null) {
            track.lastBusy = busy ? count : track.lastBusy;
            track.lastTroubled = isTroubled(point) ? count : track.lastTroubled;
            for (int column = 0; column < point.length; column++) {
                track.columns[column][(int) (count % POINTS)] = (float) point[column];
            }
        }
    }

    private static boolean isTroubled(double[] point) {
        return point[COLUMNS.indexOf("limited")] + point[COLUMNS.indexOf("shed")] > 0;
    }

    /** Among thousands of policies, the one that an operator will look at must have a history. */
    private void dropAnUntroubledTrack() {
        tracks.entrySet().stream()
                .filter(track -> count - track.getValue().lastTroubled > UNTROUBLED_POINTS)
                .findAny()
                .ifPresent(track -> tracks.remove(track.getKey()));
    }

    private static double[] point(PolicyView old, PolicyView now, double seconds) {
        return new double[] {
            Math.max(0, now.allowed() - old.allowed()) / seconds,
            Math.max(0, now.limited() - old.limited()) / seconds,
            Math.max(0, now.shed() - old.shed()) / seconds,
            Math.max(0, now.wouldReject() - old.wouldReject()) / seconds,
            now.factor(),
            now.latencyMs(),
            now.errorRate(),
            limitOf(now.concurrency().values()),
            now.concurrency().values().stream()
                    .mapToDouble(LimiterView::inFlight)
                    .sum(),
            now.concurrency().values().stream()
                    .mapToDouble(LimiterView::waiting)
                    .sum()
        };
    }

    /** Zero while nothing is limited. Beside a service that is, one with no limit counts as what it has in flight. */
    private static double limitOf(Collection<LimiterView> limiters) {
        return limiters.stream().noneMatch(LimiterView::limiting)
                ? 0
                : limiters.stream()
                        .mapToDouble(limiter -> limiter.limiting() ? limiter.limit() : limiter.inFlight())
                        .sum();
    }

    public synchronized Report report(@Nullable String policy, List<ChangeLog.Change> changes) {
        Track chosen = tracks.get(policy);
        long first = chosen == null ? count : Math.max(chosen.first, count - POINTS);
        int[] places = LongStream.range(first, count)
                .mapToInt(index -> (int) (index % POINTS))
                .toArray();
        Map<String, float[]> series = new LinkedHashMap<>();
        for (String column : COLUMNS) {
            float[] values = new float[places.length];
            for (int i = 0; chosen != null && i < places.length; i++) {
                values[i] = chosen.columns[series.size()][places[i]];
            }
            series.put(column, values);
        }
        Map<String, Map<String, Float>> rates = new TreeMap<>();
        tracks.forEach((name, track) -> rates.put(
                name,
                IntStream.range(0, RATES)
                        .boxed()
                        .collect(Collectors.toMap(
                                COLUMNS::get, column -> track.columns[column][(int) ((count - 1) % POINTS)]))));
        return new Report(
                Arrays.stream(places).mapToObj(place -> millis[place] / 1e3).toList(), series, rates, changes);
    }
}
