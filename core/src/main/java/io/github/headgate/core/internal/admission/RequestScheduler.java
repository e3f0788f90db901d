package io.github.headgate.core.internal.admission;

import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;

/** Runs a request's later steps where the request lives, such as on its event loop. */
@FunctionalInterface
public interface RequestScheduler {

    /** Never runs the task within this call. It throws {@link RejectedExecutionException} during a shutdown. */
    Future<?> schedule(Runnable task, long delayNanos);
}
