package io.github.headgate.benchmarks.overload.simulation;

import io.github.headgate.benchmarks.overload.scenario.Arrivals;
import io.github.headgate.benchmarks.overload.scenario.RequestStream;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One run. A seed gives the same callers with the same work whatever the limiter does. */
final class Simulation {

    /** A caller tries again after a pause in this range, in seconds. */
    private static final double SHORTEST_PAUSE = 0.1;

    private static final double LONGEST_PAUSE = 0.3;

    /** Each stream asks for so many different paths, so that the limiter has to find the endpoint. */
    private static final int PATHS = 1000;

    final Scenario scenario;
    final Clock clock = new Clock();
    final Upstream upstream;
    final Score score;
    private final List<Limiter> gateways;
    private final SplittableRandom seeds;

    /** The callers that are not yet done, and the streams that have more to come. */
    private int unfinished;

    Simulation(Setup setup, long seed) {
        scenario = setup.scenario();
        seeds = new SplittableRandom(seed);
        upstream = new Upstream(scenario.upstream(), clock);
        score = new Score(scenario);
        gateways = Stream.generate(() -> setup.limiter().create(scenario, clock))
                .limit(setup.gateways())
                .toList();
    }

    Score run() {
        for (int stream = 0; stream < scenario.streams().size(); stream++) {
            String prefix = "/" + scenario.streams().get(stream).endpoint() + "/";
            List<String> paths =
                    IntStream.range(0, PATHS).mapToObj(id -> prefix + id).toList();
            scheduleArrival(stream, paths, 0, 0, seeds.split());
        }
        boolean more = true;
        while (unfinished > 0 && more) {
            more = clock.step(upstream);
        }
        return score;
    }

    private void scheduleArrival(int index, List<String> paths, int count, double previous, SplittableRandom random) {
        RequestStream stream = scenario.streams().get(index);
        double time = stream.arrivals().next(count, previous, random);
        if (time >= scenario.seconds()) {
            return;
        }
        unfinished++;
        clock.at(Clock.nanos(time), () -> {
            for (int i = 0; i < stream.batch(); i++) {
                begin(
                        newCaller(index, paths, count, random.split()),
                        1,
                        Clock.nanos(stream.within() * random.nextDouble()));
            }
            scheduleArrival(index, paths, count + 1, time, random);
            unfinished--;
        });
    }

    private Caller newCaller(int index, List<String> paths, int count, SplittableRandom random) {
        RequestStream stream = scenario.streams().get(index);
        double mean = scenario.upstream().workSetAtStart() ? 1 : stream.work().at(clock.seconds());
        double work = stream.arrivals() instanceof Arrivals.Trace trace
                ? trace.entries().get(count).work()
                : mean * stream.spread().applyAsDouble(random);
        long client =
                stream.client() == null ? random.nextLong() : stream.client().hashCode();
        Limiter.Request request = new Limiter.Request(
                paths.get(random.nextInt(PATHS)), client, stream.priority(), Clock.nanos(stream.timeout()));
        Caller caller = new Caller(index, request, clock.read(), work, random);
        score.born(caller, gateways.get(0));
        return caller;
    }

    private void begin(Caller caller, int number, long delay) {
        unfinished++;
        Limiter gateway = gateways.get(caller.random().nextInt(gateways.size()));
        if (delay == 0) {
            new Attempt(this, caller, number).start(gateway);
        } else {
            clock.after(delay, () -> new Attempt(this, caller, number).start(gateway));
        }
    }

    void attemptEnded(Caller caller, int number, boolean answered) {
        if (!answered && number < scenario.tries()) {
            begin(caller, number + 1, Clock.nanos(caller.random().nextDouble(SHORTEST_PAUSE, LONGEST_PAUSE)));
        }
        unfinished--;
    }
}
