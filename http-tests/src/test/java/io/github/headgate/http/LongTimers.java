package io.github.headgate.http;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** While it is open, Reactor's timers of over a minute run when the test says so. */
public final class LongTimers implements AutoCloseable {

    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final Scheduler real = Schedulers.parallel();
    private final Schedulers.Snapshot before = Schedulers.setFactoryWithSnapshot(new Schedulers.Factory() {
        @Override
        public Scheduler newParallel(int parallelism, ThreadFactory threads) {
            return new Holding();
        }
    });

    public void expire() {
        Stream.generate(waiting::poll).takeWhile(Objects::nonNull).forEach(real::schedule);
    }

    @Override
    public void close() {
        Schedulers.resetFrom(before);
    }

    private final class Holding implements Scheduler {

        @Override
        public Disposable schedule(Runnable task) {
            return real.schedule(task);
        }

        @Override
        public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
            if (unit.toSeconds(delay) <= 60) {
                return real.schedule(task, delay, unit);
            }
            waiting.add(task);
            return () -> waiting.remove(task);
        }

        @Override
        public Worker createWorker() {
            return real.createWorker();
        }
    }
}
