package io.github.headgate.benchmarks.overload.scenario;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Draws scenarios from 2 ms to 10 s a call and from 2 to 2,000 workers, with steps in load and capacity. */
public final class RandomPhasedScenarios {

    private static final List<Shape> SHAPES = List.of(Shape.LOGNORMAL, Shape.HEAVY, Shape.BIMODAL);

    private final SplittableRandom random;

    private RandomPhasedScenarios(long seed) {
        random = new SplittableRandom(seed);
    }

    public static List<PhasedScenario> draw(int count, long seed) {
        RandomPhasedScenarios source = new RandomPhasedScenarios(seed);
        // Through the file format and back, so that a written scenario repeats its run exactly.
        return IntStream.rangeClosed(1, count)
                .mapToObj(number ->
                        PhasedScenario.parse(source.next("random-" + number).format()))
                .toList();
    }

    private PhasedScenario next(String name) {
        Shape shape = SHAPES.get(random.nextInt(SHAPES.size()));
        double serviceMs = between(2, 10_000);
        int workers = (int) Math.round(between(2, 2000));
        int queue = switch (random.nextInt(5)) {
            case 0 -> 0;
            case 1 -> (int) Math.ceil(workers * between(0.1, 2));
            case 2 -> (int) Math.ceil(workers * between(2, 50));
            default -> -1;
        };
        double errors = random.nextInt(3) == 0 ? between(0.005, 0.04) : 0;

        Phase usual = phase(workers, serviceMs, random.nextInt(4) == 0 ? between(1, 6) : between(0.3, 0.9));
        Phase changed = switch (random.nextInt(5)) {
            case 0 -> phase(workers / between(1.5, 5), serviceMs, between(1, 6));
            case 1 -> phase(workers * between(1.5, 4), serviceMs, between(0.5, 4));
            case 2 -> phase(workers, serviceMs * between(1.3, 4), between(0.5, 4));
            case 3 -> phase(workers, serviceMs / between(1.3, 4), between(0.5, 4));
            default -> phase(workers, serviceMs, between(1, 6));
        };
        Phase last = phase(workers, serviceMs, between(0.5, 6));
        double deadlineMs = Math.max(serviceMs, changed.serviceMs()) * (shape == Shape.LOGNORMAL ? 10 : 40);
        return new PhasedScenario(
                name, shape, queue, errors, deadlineMs, deadlineMs * between(2.5, 5), 0, List.of(usual, changed, last));
    }

    /** Lasts 300 service times and 3,000 requests' worth of capacity, and for a quick upstream up to 30 s. */
    private static Phase phase(double workers, double serviceMs, double load) {
        int whole = (int) Math.max(2, Math.min(2000, Math.round(workers)));
        double millis = Math.max(2, Math.min(10_000, serviceMs));
        double capacity = whole * 1000 / millis;
        double seconds = Math.max(Math.max(0.3 * millis, 3000 / capacity), Math.min(30, 30_000 / capacity));
        return new Phase(seconds, load * capacity, whole, millis);
    }

    /** Uniform in the logarithm. */
    private double between(double least, double most) {
        return least * Math.pow(most / least, random.nextDouble());
    }
}
