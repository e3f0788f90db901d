package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.concurrency.Waiter;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** A limiter in virtual time, in front of ten workers and a queue. The simulator in benchmarks has the hard cases. */
final class ModelGateway {
    static final long MILLI = 1_000_000;
    static final long TIMEOUT = 5000 * MILLI;

    /** Calls of about {@code millis}, or calls that hang and hold no worker if that is 0. */
    record Traffic(long endpoint, LongSupplier client, double perSecond, double millis) {}

    private record Event(long at, Runnable action) {}

    final ConcurrencyLimiter limiter;
    final Map<Long, Integer> sentByClient = new HashMap<>();
    final Map<Long, Integer> refusedByClient = new HashMap<>();
    final SplittableRandom random = new SplittableRandom(1);
    private final PriorityQueue<Event> events = new PriorityQueue<>(Comparator.comparingLong(Event::at));
    private final PriorityQueue<Long> workersFreeAt = new PriorityQueue<>(Collections.nCopies(10, 0L));
    private long now;

    /** With 0, a call that hangs never ends. */
    long timeout = TIMEOUT;

    /** The ticker overflows during each test, as {@code System.nanoTime} may. */
    ModelGateway(AdaptiveConcurrencyLimitOptions options) {
        limiter = new ConcurrencyLimiter(options, () -> Long.MAX_VALUE - 3000 * MILLI + now);
    }

    void run(int seconds, Traffic... all) {
        long end = now + seconds * 1000L * MILLI;
        for (Traffic traffic : all) {
            for (long at = now; at < end; at += (long) (random.nextExponential() * 1e9 / traffic.perSecond())) {
                events.add(new Event(at, () -> arrive(traffic)));
            }
        }
        while (!events.isEmpty() && events.element().at() < end) {
            now = events.element().at();
            events.remove().action().run();
        }
        now = end;
    }

    Call call(long endpoint, long client) {
        Endpoint named = new Endpoint(endpoint << 32, "shop", "GET");
        return new Call(Priority.NORMAL, 0, client, () -> "client " + client, named, timeout, Call.AUTOMATIC, 0);
    }

    private void arrive(Traffic traffic) {
        long client = traffic.client().getAsLong();
        Call call = call(traffic.endpoint(), client);
        sentByClient.merge(client, 1, Integer::sum);
        Consumer<HeldPermit> decided = permit -> {
            if (permit == null) {
                refusedByClient.merge(client, 1, Integer::sum);
            } else {
                send(permit, traffic);
            }
        };
        HeldPermit permit = limiter.tryAcquire(call);
        Waiter waiter = permit == null ? limiter.enqueue(call, decided) : null;
        if (waiter == null) {
            decided.accept(permit);
        } else {
            poll(waiter);
        }
    }

    private void poll(Waiter waiter) {
        long wait = waiter.poll();
        if (wait > 0) {
            events.add(new Event(now + wait, () -> poll(waiter)));
        }
    }

    private void send(HeldPermit permit, Traffic traffic) {
        if (timeout == 0 && traffic.millis() == 0) {
            return;
        }
        long done = now + TIMEOUT;
        if (traffic.millis() > 0) {
            done = Math.max(now, workersFreeAt.remove())
                    + (long) (traffic.millis() * MILLI * random.nextDouble(0.3, 1.7));
            workersFreeAt.add(done);
        }
        long latency = Math.min(TIMEOUT, done - now);
        events.add(new Event(now + latency, () -> {
            permit.record(latency < TIMEOUT ? Outcome.SUCCESS : Outcome.ERROR, latency);
            permit.release();
        }));
    }
}
