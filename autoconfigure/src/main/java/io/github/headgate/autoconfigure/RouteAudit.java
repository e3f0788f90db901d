package io.github.headgate.autoconfigure;

import io.github.headgate.internal.exchange.Routes;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.generation.StartUpWarnings;
import io.github.headgate.internal.routing.RouteFacts;
import io.github.headgate.internal.settings.Server;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import reactor.core.scheduler.Schedulers;

/** When routes or policies change, logs likely mistakes and frees the state of routes that are gone. */
final class RouteAudit implements ApplicationListener<ContextRefreshedEvent> {

    private static final Log LOG = LogFactory.getLog(RouteAudit.class);

    private final Generations generations;
    private final Routes routes;
    private final AtomicLong started = new AtomicLong();
    private long finished;
    private Set<String> warned = Set.of();

    RouteAudit(Generations generations, Routes routes) {
        this.generations = generations;
        this.routes = routes;
    }

    /** The WebFlux gateway builds its routes later, and then says so. */
    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (generations.current().settings().server() != Server.WEBFLUX_GATEWAY) {
            runSoon();
        }
    }

    /** Discovery may announce routes from an event loop, so the work moves to another thread. */
    void runSoon() {
        long turn = started.incrementAndGet();
        routes.all()
                .collectList()
                .subscribeOn(Schedulers.boundedElastic())
                .publishOn(Schedulers.boundedElastic())
                .subscribe(
                        current -> audit(turn, current), failure -> LOG.debug("The routes could not be read", failure));
    }

    /** Discovery refreshes the routes every few seconds, so a warning is logged only when it is new. */
    private synchronized void audit(long turn, List<Routes.Listed> current) {
        if (turn < finished) {
            return; // A later refresh has overtaken this one, whose routes are out of date.
        }
        finished = turn;
        Generation generation = generations.current();
        List<RouteFacts> facts =
                current.stream().map(route -> route.binding().facts).toList();
        generations.retain(facts);
        boolean hasDirectory = generation.consumers().directory() != null;
        Set<String> warnings = new LinkedHashSet<>(
                new StartUpWarnings(generation, facts, routes.defaultTimeout(), hasDirectory, true).all());
        current.stream().flatMap(Routes.Listed::warnings).forEach(warnings::add);
        warnings.stream().filter(warning -> !warned.contains(warning)).forEach(LOG::warn);
        warned = warnings;
    }
}
