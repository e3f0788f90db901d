package io.github.headgate.gateway;

import io.github.headgate.client.Wire;
import io.github.headgate.core.admission.Decision;
import io.github.headgate.core.admission.Passage;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.Quota;
import java.time.Clock;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** What all the ways in have in common. A fault inside is counted and logged, and the request goes on unjudged. */
public final class Gatekeeper {

    private final Generations generations;
    private final Judge judge;
    private final Refusals refusals;
    private final Clock clock;
    private final Notices notices;

    public Gatekeeper(Generations generations, Refusals refusals, Clock clock, Notices notices) {
        this.generations = generations;
        this.judge = new Judge(notices);
        this.refusals = refusals;
        this.clock = clock;
        this.notices = notices;
    }

    GatewayGeneration generation() {
        return generations.current();
    }

    /** Empty when no policy applies. An admitted request gets its headers, and pays its charges, at commit. */
    Mono<Ruling> decide(ServerWebExchange exchange, @Nullable Route route, Visit visit) {
        return failingOpen(() -> judge.decide(generation(), exchange, route, ruling -> {
            visit.ruled(ruling);
            report(exchange, ruling);
            if (ruling.decision() instanceof Decision.Admitted admitted) {
                Instant decidedAt = clock.instant();
                exchange.getResponse().beforeCommit(() -> {
                    quietly(() -> commit(exchange.getResponse(), visit, ruling, admitted, decidedAt));
                    return Mono.empty();
                });
            }
        }));
    }

    /** Charges a request that no route took, unless it is decided already, and gives the ruling only if it refuses. */
    Mono<Ruling> refusalOfUnrouted(ServerWebExchange exchange) {
        Visit visit = Visit.begin(exchange);
        return visit == null ? Mono.empty() : decide(exchange, null, visit).filter(Ruling::refuses);
    }

    /** Refuses an anonymous sender that is over a rate limit, without charging one that is not. */
    Mono<Ruling> screen(ServerWebExchange exchange) {
        return failingOpen(() -> judge.screen(generation(), exchange).doOnNext(ruling -> report(exchange, ruling)));
    }

    /**
     * Answers on the loop's next turn. The Reactor Netty of Spring Boot 3.5 stops reading a connection if a request that
     * had to wait for the one before is answered in the turn that starts it.
     */
    Mono<Void> refuse(ServerWebExchange exchange, Ruling ruling) {
        Mono<Void> answer = refusals.write(exchange, ruling);
        Executor loop = quietlyGet(() -> Wire.loop(exchange));
        return loop == null
                ? answer
                : Mono.create(turn -> loop.execute(turn::success)).then(answer);
    }

    /** A client that leaves before the response still pays the charges that do not depend on a status. */
    void clientLeft(Visit visit) {
        visit.end();
        Passage passage = visit.passage();
        if (passage != null) {
            quietly(() -> passage.settle(new ResponseReceipt(visit.upstreamResponse(), null)));
        }
    }

    private void report(ServerWebExchange exchange, Ruling ruling) {
        Verdicts.publish(exchange, ruling.decision());
        if (!ruling.decision().wouldReject().isEmpty()) {
            notices.wouldReject(ruling.decision().wouldReject().get(0), ruling.request());
        }
    }

    private void commit(
            ServerHttpResponse response, Visit visit, Ruling ruling, Decision.Admitted admitted, Instant decidedAt) {
        admitted.passage().headersArrived();
        Evaluation.Admitted charged =
                admitted.passage().settle(new ResponseReceipt(visit.upstreamResponse(), response));
        boolean chargedIsTighter = charged.quota() != null
                && (charged.quota().equals(admitted.budget().quota())
                        || charged.remaining() <= admitted.budget().remaining());
        Evaluation.Admitted budget = chargedIsTighter ? charged : admitted.budget();
        Quota quota = budget.quota();
        if (quota != null) {
            QuotaHeaders headers = ruling.generation().headers();
            headers.write(
                    response.getHeaders(),
                    ruling.selection(),
                    quota,
                    budget.remaining(),
                    budget.fullInNanos(),
                    chargedIsTighter ? clock.instant() : decidedAt);
            headers.expose(response.getHeaders());
        }
    }

    private Mono<Ruling> failingOpen(Supplier<Mono<Ruling>> step) {
        Mono<Ruling> ruling = quietlyGet(step);
        return ruling == null || ruling.equals(Mono.empty())
                ? Mono.empty()
                : ruling.doOnError(notices::fault).onErrorComplete();
    }

    void quietly(Runnable step) {
        quietlyGet(() -> {
            step.run();
            return null;
        });
    }

    /** Null after a fault. A linkage error counts too: Reactor treats it as fatal, which would hang the request. */
    <T> @Nullable T quietlyGet(Supplier<@Nullable T> step) {
        try {
            return step.get();
        } catch (RuntimeException | LinkageError fault) {
            notices.fault(fault);
            return null;
        }
    }
}
