package io.github.headgate.internal.upstream;

import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.exchange.Handling;
import io.github.headgate.internal.exchange.UpstreamAnswer;
import io.netty.buffer.ByteBuf;
import java.time.Clock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** A request in a service's own handler, which stands where a gateway has its upstream. */
public final class HandlerCall implements Handling {

    private final ServerWebExchange exchange;
    private final UpstreamCall call;
    private final UpstreamAttempt attempt;
    private final Consumer<Runnable> quietly;
    private volatile @Nullable ResponseBody body;

    private HandlerCall(
            ServerWebExchange exchange, UpstreamCall call, UpstreamAttempt attempt, Consumer<Runnable> quietly) {
        this.exchange = exchange;
        this.call = call;
        this.attempt = attempt;
        this.quietly = quietly;
    }

    /**
     * False if the client has left while the request was queued, so that handling it would be wasted.
     *
     * @param quietly runs a step, and keeps any fault in it from the response
     */
    public static boolean begin(ServerWebExchange exchange, Ticker ticker, Clock clock, Consumer<Runnable> quietly) {
        UpstreamCall call = UpstreamCall.of(exchange);
        if (call == null) {
            return true;
        }
        UpstreamAttempt attempt = new UpstreamAttempt(call, ticker, clock);
        if (attempt.isTooLate()) {
            attempt.learnFromNoAnswer(true);
            return false;
        }
        call.state.handleHere(new HandlerCall(exchange, call, attempt, quietly));
        return true;
    }

    @Override
    public void onCommit() {
        UpstreamAnswer answer =
                UpstreamAnswer.of(call.state.status(), exchange.getResponse().getHeaders());
        attempt.learnFrom(answer, Mono::empty);
        if (call.ticket.duties().untilBodyEnds()) {
            body = new ResponseBody(call, answer);
        }
    }

    @Override
    public boolean wantsBody() {
        return call.ticket.duties().untilBodyEnds();
    }

    @Override
    public void onBytes(ByteBuf bytes) {
        call.state.commit(); // WebFlux takes the first bytes before it commits.
        ResponseBody followed = body;
        if (followed != null) {
            quietly.accept(() -> followed.onBytes(bytes));
        }
    }

    @Override
    public void onBodyEnd(boolean whole) {
        if (whole) {
            call.state.commit();
        }
        ResponseBody followed = body;
        if (followed != null) {
            quietly.accept(() -> followed.onEnd(whole));
        }
    }

    @Override
    public void onAbandoned() {
        quietly.accept(() -> attempt.learnFromNoAnswer(true));
    }
}
