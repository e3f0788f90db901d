package io.github.headgate.benchmarks.overload.scenario;

import io.github.headgate.core.internal.signal.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Draws scenarios from every setting of the field format but {@code trace}: one of four kinds of upstream, a main stream,
 * and one or two events. One in ten has very patient callers, one in five a cold upstream, and half of those start in a
 * storm. Whether a scenario is healthy is not drawn; running it with no limiter tells.
 */
public final class RandomFieldScenarios {

    /** Keeps a run short. */
    private static final double MOST_REQUESTS = 40_000;

    private static final int EVENTS = 13;

    private final SplittableRandom random;
    private final StringBuilder head = new StringBuilder();
    private final List<String> others = new ArrayList<>();
    private final double work;
    private final int workers;
    private final boolean patient;
    private final double deadline;
    private double capacity;
    private double seconds;
    private String workerSteps = "";
    private String rateSteps = "";
    private String workSteps = "";

    private RandomFieldScenarios(SplittableRandom random) {
        this.random = random;
        work = between(0.005, 5);
        patient = chance(0.1);
        workers = (int) Math.round(between(4, patient ? 30 : 300));
        deadline = work * (patient ? between(100, 600) : between(8, 100));
    }

    /** The lines of a field file. */
    public static List<String> draw(int count, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return IntStream.rangeClosed(1, count)
                .boxed()
                .flatMap(number -> new RandomFieldScenarios(random.split()).lines("random-" + number))
                .toList();
    }

    private Stream<String> lines(String name) {
        drawUpstream();
        seconds =
                Math.max((patient ? 12 : 30) * deadline, Math.min(Math.max(120, 600 * work), MOST_REQUESTS / capacity));
        boolean cold = chance(0.2);
        double rate = capacity * (chance(cold ? 0.5 : 0.1) ? between(1.1, 4) : between(0.1, 0.85));
        int first = patient ? 3 : random.nextInt(EVENTS);
        drawEvent(first, rate);
        int second = random.nextInt(2 * EVENTS);
        if (second != first) {
            drawEvent(second, rate);
        }
        head.append(chance(0.25) ? " leave=1" : "").append(chance(0.25) ? " tries=" + random.nextInt(2, 4) : "");
        String scenario = name + set("seconds", seconds) + " workers=" + workers + workerSteps
                + set("deadline", deadline) + set("timeout", deadline * between(1, 8)) + head;
        String main = "  api" + set("rate", rate) + rateSteps + (cold ? warmingWork() : set("work", work)) + workSteps
                + sigma() + (chance(0.1) ? set("errors", between(0.005, 0.2)) : "");
        return Stream.concat(Stream.of(scenario, main), others.stream());
    }

    private void drawUpstream() {
        capacity = workers / work;
        switch (random.nextInt(6)) {
            case 0 -> head.append(threads());
            case 1 -> head.append(threads()).append(set("thrash", between(0.02, 0.3)));
            case 2 -> {
                double batching = workers * between(0.15, 2);
                head.append(set("batching", batching));
                capacity /= 1 + workers / batching;
            }
            default -> {}
        }
    }

    /** Kinds beyond those listed are no event. */
    private void drawEvent(int kind, double rate) {
        switch (kind) {
            case 0 -> rateSteps = step(capacity * between(0.5, 5), rate);
            case 1 -> workerSteps = step(Math.ceil(workers / between(1.5, 5)), workers);
            case 2 -> workSteps = step(work * between(0.3, 4), work);
            case 3 -> {
                double clearing = deadline * between(0.05, 1.5);
                others.add("  burst" + (chance(0.5) ? " endpoint=api" : "") + set("every", seconds / between(3, 15))
                        + " batch=" + (int) Math.ceil(capacity * clearing)
                        + set("within", clearing * between(0.01, 0.7))
                        + set("work", work) + sigma());
            }
            case 4 -> {
                int batch = (int) between(5, 60);
                others.add("  page" + set("rate", capacity * between(0.02, 0.3) / batch) + " batch=" + batch
                        + set("within", work * between(0.1, 2)) + set("work", work));
            }
            case 5 ->
                head.append(set("pause-every", seconds / between(3, 15)))
                        .append(set("pause", deadline * between(0.05, 0.8)));
            case 6 -> {
                double from = seconds * between(0.1, 0.4);
                double to = from + seconds * between(0.05, 0.3);
                head.append(set("down-from", from)).append(set("down-to", to)).append(set("skip", to));
            }
            case 7 -> {
                double hold = deadline * between(2, 10);
                others.add("  poll rate=0" + step(rate * between(0.01, 0.2), 0) + set("work", hold)
                        + " sigma=0.05 idle=1" + set("deadline", 2 * hold) + set("timeout", 3 * hold));
            }
            case 8 ->
                others.add("  stuck" + (chance(0.3) ? " endpoint=api client=stuck" : "")
                        + set("rate", rate * between(0.05, 1)) + set("work", work) + step(50 * deadline, work)
                        + " idle=1 scored=0");
            case 9 ->
                others.add("  broken" + (chance(0.7) ? " endpoint=api client=broken" : "") + " rate=0"
                        + step(rate * between(0.3, 4), 0) + set("work", work * between(0.1, 4)) + " errors=1 scored=0"
                        + (chance(0.7) ? " idle=1" : ""));
            case 10 -> {
                double times = between(0.5, Math.max(1, deadline / work / 4));
                others.add("  flood" + (chance(0.3) ? " endpoint=api client=flood" : "")
                        + set("rate", 0.05 * capacity / times) + step(capacity * between(0.2, 4) / times, 0)
                        + set("work", work * times) + sigma());
            }
            case 11 -> {
                others.add("  hit endpoint=api" + set("rate", capacity * between(0.3, 5))
                        + set("work", work * between(0.005, 0.1)) + " idle=1");
                rateSteps = step(capacity * between(0.5, 5), rate);
            }
            case 12 -> rateSteps = waves(capacity * between(1.2, 5), rate);
            default -> {}
        }
    }

    /** Work that falls to its usual size in three steps, all before any other change. */
    private String warmingWork() {
        double times = between(2, Math.min(40, deadline / work / 2));
        double warm = seconds * between(0.02, 0.1);
        return set("work", work * times)
                + change(warm / 7, work * Math.pow(times, 0.7))
                + change(warm / 2.5, work * Math.pow(times, 0.35))
                + change(warm, work);
    }

    private String waves(double high, double low) {
        int count = random.nextInt(3, 8);
        double period = seconds / count;
        double length = period * between(0.1, 0.5);
        return IntStream.range(0, count)
                .mapToObj(wave -> change((wave + 0.3) * period, high) + change((wave + 0.3) * period + length, low))
                .collect(Collectors.joining());
    }

    /** A change in the first half of the run, which is sometimes undone later. */
    private String step(double to, double back) {
        double at = seconds * between(0.1, 0.5);
        String undone = change(at + seconds * between(0.05, 0.45), back);
        return change(at, to) + (chance(0.4) ? undone : "");
    }

    private static String change(double at, double to) {
        return "," + Figures.rounded(at) + ":" + Figures.rounded(to);
    }

    private String threads() {
        return " threads=" + (int) (workers * between(4, 50));
    }

    private String sigma() {
        return chance(0.5) ? "" : set("sigma", random.nextDouble(0.05, 1.1));
    }

    private static String set(String key, double value) {
        return " " + key + "=" + Figures.rounded(value);
    }

    private boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    /** Uniform in the logarithm. */
    private double between(double least, double most) {
        return least * Math.pow(most / least, random.nextDouble());
    }
}
