package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.internal.logging.ThrottledLog;
import io.github.headgate.spi.QuotaEvent;
import java.time.Duration;
import java.time.Instant;
import org.springframework.context.ApplicationEventPublisher;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Publishes a {@link QuotaEvent} for each threshold that a count passes, in order, on a thread of its own. */
final class QuotaEventPublisher implements UsageStore.ThresholdListener {

    private static final int MOST_WAITING = 100_000;
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(5);

    private final Scheduler thread = Schedulers.newBoundedElastic(1, MOST_WAITING, "headgate-events", 60, true);
    private final ApplicationEventPublisher application;
    private final ThrottledLog log;

    QuotaEventPublisher(ApplicationEventPublisher application, ThrottledLog log) {
        this.application = application;
        this.log = log;
    }

    @Override
    public void onPassed(QuotaTerms claim, Usage reached, long from, long to) {
        Period period = reached.period();
        for (int percent : claim.thresholds()) {
            long count = reached.credit().countAt(claim.limit(), percent);
            if (count > from && count <= to) {
                QuotaEvent event = new QuotaEvent(
                        claim.quota().shown(),
                        claim.key().shown(),
                        percent,
                        reached.used(),
                        reached.credit().plus(claim.limit()),
                        Instant.ofEpochSecond(period.start()),
                        period.isEndless() ? Instant.MAX : Instant.ofEpochSecond(period.end()));
                Mono.fromRunnable(() -> application.publishEvent(event))
                        .subscribeOn(thread)
                        .doOnError(this::warn)
                        .onErrorComplete()
                        .subscribe();
            }
        }
    }

    private void warn(Throwable failure) {
        if (log.isDue("quota event")) {
            ThrottledLog.later(logger -> logger.warn("A QuotaEvent was not handled", failure));
        }
    }

    /** Waits a little for the events that are still to be published. */
    void drain() {
        Mono.empty()
                .subscribeOn(thread)
                .timeout(LONGEST_DRAIN)
                .onErrorComplete()
                .block();
    }

    void close() {
        thread.dispose();
    }
}
