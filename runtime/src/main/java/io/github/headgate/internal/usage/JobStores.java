package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.admission.DeferredCharge;
import io.github.headgate.core.internal.admission.JobListener;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.usage.Notes;
import java.time.Clock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps each charge of a job in the store of its limit, so that any instance settles what is in Redis. */
public final class JobStores implements JobListener {
    final Jobs local;
    private final Jobs shared;
    private final Supplier<UsageFile> file;
    private volatile @Nullable Notes redis;
    private volatile @Nullable RateLimitEngine engine;

    JobStores(Clock clock, Supplier<UsageFile> file) {
        this.local = new Jobs(clock);
        this.shared = new Jobs(clock);
        this.file = file;
    }

    /** {@code inRedis} is null unless Redis is in use. */
    public void follow(RateLimitEngine running, @Nullable Notes inRedis) {
        engine = running;
        redis = inRedis;
        running.state().leaveJobsTo(this);
    }

    @Override
    public boolean defer(String job, DeferredCharge charge, boolean inRedis) {
        return (inRedis ? shared : local).defer(job, charge);
    }

    @Override
    public void onResult(String job, BodyReceipt result) {
        local.onResult(job, result);
        if (redis != null) {
            shared.onResult(job, result);
        }
    }

    /** It blocks, and throws if a store fails. */
    void run(Store store, Jobs.Task task) {
        RateLimitEngine running = engine;
        Notes inRedis = redis;
        if (running == null) {
            return;
        }
        if (store == Store.REDIS) {
            if (inRedis != null) {
                task.run(shared, inRedis, running);
            }
        } else if (local.hasUnsaved() || file.get().isOpen()) {
            local.settleReadsInMemory(running); // A write to the file that fails has no effect, unlike one to Redis.
            task.run(local, new FileNotes(file.get()), running);
        } else {
            local.forgetReads(); // No file is made for the sake of a read.
        }
    }

    void close() {
        RateLimitEngine running = engine;
        if (running != null) {
            local.settleUnsaved(running);
            shared.settleUnsaved(running);
        }
    }
}
