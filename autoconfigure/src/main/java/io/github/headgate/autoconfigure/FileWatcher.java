package io.github.headgate.autoconfigure;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Has the configuration files looked at once a second, on a thread of its own, for as long as the application runs. */
final class FileWatcher implements SmartLifecycle, Runnable {

    private final ConfigurationReloader reloader;
    private volatile @Nullable Scheduler thread;

    FileWatcher(ConfigurationReloader reloader) {
        this.reloader = reloader;
    }

    @Override
    public synchronized void start() {
        Scheduler started = Schedulers.newBoundedElastic(1, 1, "headgate-file-watcher", 60, true);
        thread = started;
        started.schedulePeriodically(this, 0, 1, TimeUnit.SECONDS);
    }

    @Override
    public synchronized void run() {
        if (isRunning()) {
            reloader.lookAtFiles();
        }
    }

    @Override
    public boolean isRunning() {
        return thread != null;
    }

    /** It waits for a reload that is under way, which would otherwise open a store after it was closed. */
    @Override
    public synchronized void stop() {
        if (thread != null) {
            thread.dispose();
            thread = null;
        }
    }
}
