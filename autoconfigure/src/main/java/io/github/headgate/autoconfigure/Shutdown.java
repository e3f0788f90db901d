package io.github.headgate.autoconfigure;

import io.github.headgate.internal.generation.Generations;
import java.time.Duration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/** Answers the requests that wait when the application begins to stop, and then publishes the last quota events. */
final class Shutdown implements ApplicationListener<ContextClosedEvent>, SmartLifecycle {

    /** Spring's default. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(30);

    private final Generations generations;
    private final ApplicationContext context;
    private volatile boolean running;

    Shutdown(Generations generations, ApplicationContext context) {
        this.generations = generations;
        this.context = context;
    }

    /** It comes before the server stops. The last tenth of the grace period is left for the upstream to answer in. */
    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (event.getApplicationContext().equals(context)) {
            Binder binder = Binder.get(context.getEnvironment());
            boolean graceful =
                    !binder.bind("server.shutdown", String.class).orElse("").equalsIgnoreCase("immediate");
            Duration grace = binder.bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
                    .orElse(GRACE_PERIOD);
            generations.state().drain(graceful ? grace.minus(grace.dividedBy(10)) : Duration.ZERO);
        }
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops after the web server, and before the beans that listeners of events need. */
    @Override
    public int getPhase() {
        return 1;
    }

    @Override
    public void stop() {
        running = false;
        generations.planServices().stores().drainEvents();
    }
}
