package io.github.headgate.internal.exchange;

import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.internal.body.IncomingBody;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * What Headgate keeps for one exchange, over all of its routes and tries: the ticket, and how the request has gone so
 * far. Its steps may run on different threads, one after another, while the end may come at any time.
 */
public final class ExchangeState implements Receipt {

    private static final String ATTRIBUTE = ExchangeState.class.getName();
    private static final Pattern AMOUNT = Pattern.compile("\\d{1,18}");

    public final ClientConnection connection;
    private final ServerWebExchange exchange;

    /** Whether the request has been given to the engine, so that it is not charged once more as an unrouted one. */
    private volatile boolean claimed;

    private volatile @Nullable Ticket ticket;
    private volatile boolean ended;
    private volatile boolean committed;
    private volatile boolean settlesAtConnect;
    private boolean awaitsCommit;
    private volatile @Nullable Runnable atCommit;
    private boolean refusalWritten;

    /** Whether an upstream has been tried over HTTP, and the latest try's response as the upstream sent it. */
    private volatile boolean tried;

    private volatile boolean presumedSent;

    private volatile @Nullable UpstreamAnswer upstream;
    private volatile @Nullable Supplier<BodyReceipt> body;
    private volatile Executor ender = Runnable::run;

    private volatile @Nullable Handling handling;
    private volatile boolean brokenBody;
    private volatile boolean awaitsBody;

    private ExchangeState(ServerWebExchange exchange, ClientConnection connection) {
        this.exchange = exchange;
        this.connection = connection;
    }

    public static ExchangeState of(ServerWebExchange exchange) {
        ExchangeState state = find(exchange);
        return state != null ? state : begin(exchange, ClientConnection.of(exchange));
    }

    public static ExchangeState begin(ServerWebExchange exchange, ClientConnection connection) {
        ExchangeState state = new ExchangeState(exchange, connection);
        exchange.getAttributes().put(ATTRIBUTE, state);
        return state;
    }

    static @Nullable ExchangeState find(ServerWebExchange exchange) {
        return (ExchangeState) exchange.getAttributes().get(ATTRIBUTE);
    }

    public boolean isClaimed() {
        return claimed;
    }

    public void claim() {
        claimed = true;
    }

    /** Null before admission, and after a fault in it. */
    public @Nullable Ticket ticket() {
        return ticket;
    }

    public void follow(Ticket decided) {
        ticket = decided;
        if (decided.pending() != null || decided.duties().end()) {
            decided.watch(this);
        }
        if (ended) {
            end(); // The client left while the route was being found.
        }
    }

    /** Has the action run when the answer begins. Only the first call counts. */
    public void awaitCommit(Runnable action) {
        if (!awaitsCommit) {
            awaitsCommit = true;
            atCommit = action;
            exchange.getResponse().beforeCommit(() -> {
                commit();
                return Mono.empty();
            });
        }
    }

    /** The status and the headers are final. It is safe to repeat. */
    public void commit() {
        Runnable action = atCommit;
        if (action != null) {
            atCommit = null;
            action.run();
        }
    }

    /** Whether something is still to be settled by the response's status. */
    public boolean awaitsCommit() {
        return awaitsCommit && !committed;
    }

    /** True only the first time, since each route that the request came through may find it refused. */
    public boolean startRefusal() {
        boolean first = !refusalWritten;
        refusalWritten = true;
        return first;
    }

    public void onCommit() {
        committed = true;
        Handling own = handling;
        if (own != null && !ended) {
            own.onCommit();
        }
    }

    /** A service's own handler is about to get the request. */
    public void handleHere(Handling own) {
        body = () -> BodyReceipt.AWAITED;
        handling = own;
    }

    /** Null unless a service's handler has the request, and a policy wants to hear how that goes. */
    public @Nullable Handling handling() {
        return handling;
    }

    /** A service's handler has not got the whole request, as an upstream would not have. */
    public void onBrokenBody() {
        brokenBody = true;
    }

    /** Whether a service's handler is still reading the request's body. */
    public void awaitBody(boolean reading) {
        awaitsBody = reading;
    }

    public void onTry() {
        tried = true;
        upstream = null;
    }

    /** For a client that blocks, and so does not tell when the upstream has all. Until a try fails, it is taken to have. */
    public void presumeSent(boolean sent) {
        presumedSent = sent;
        body = () -> sent ? BodyReceipt.AWAITED : BodyReceipt.NO_ANSWER;
    }

    /** For a WebSocket that is billed. Its response is sent before the upstream is asked, and so settles nothing. */
    public void settleAtConnect() {
        settlesAtConnect = true;
    }

    public boolean settlesAtConnect() {
        return settlesAtConnect;
    }

    public void onWebSocketAccepted() {
        Ticket own = Objects.requireNonNull(ticket);
        own.onServed();
        own.reach(Milestone.RESPONSE);
    }

    /** Has the request billed, as the upstream is about to get the last of it. False if it has ended already. */
    public synchronized boolean trySend() {
        if (!ended) {
            if (upstream == null) {
                body = () -> BodyReceipt.AWAITED;
            }
            Objects.requireNonNull(ticket).onServed();
        }
        return !ended;
    }

    public boolean hasUpstreamAnswer() {
        return upstream != null;
    }

    public void onAnswer(UpstreamAnswer response) {
        upstream = response;
    }

    /**
     * Says where to learn what the latest try's body has said of its cost.
     *
     * @param onceRead runs the request's end, now or when that is known
     */
    public void watchBody(Supplier<BodyReceipt> latest, Executor onceRead) {
        body = latest;
        ender = onceRead;
    }

    /**
     * Whether a request that went to no upstream over HTTP is billed. A route has not served a request that it fails before trying its upstream.
     */
    public boolean isServedHere(Ticket admitted) {
        if (tried) {
            return presumedSent;
        }
        if (admitted.request() instanceof ExchangeRequest request && request.isServedHere()) {
            return handling != null && !brokenBody && (committed || !awaitsBody) && isServedLocally();
        }
        return admitted.request().placement().service().isEmpty() ? isServedLocally() : status() > 0 && status() < 400;
    }

    /** Gives back whatever the request holds. It is safe to repeat. */
    public void end() {
        boolean first;
        synchronized (this) {
            first = !ended;
            ended = true;
        }
        Ticket own = ticket;
        try {
            if (first && handling != null && !committed) {
                handling.onAbandoned();
            }
            if (own != null && (own.pending() != null || own.duties().end())) {
                if (own.duties().billed() && isServedHere(own)) {
                    own.onServed();
                }
                ender.execute(own::end);
            }
        } finally {
            if (connection.hasBody()) {
                IncomingBody.release(exchange);
            }
        }
    }

    public boolean isEnded() {
        return ended;
    }

    /** As the upstream answered, before any filter changed that, or else as the gateway did. */
    @Override
    public int status() {
        UpstreamAnswer response = upstream;
        if (response != null) {
            return response.status();
        }
        return committed
                ? Objects.requireNonNullElse(exchange.getResponse().getStatusCode(), HttpStatus.OK)
                        .value()
                : 0;
    }

    @Override
    public OptionalLong amountIn(String header) {
        UpstreamAnswer response = upstream;
        if (response != null) {
            return amount(response.headers().get(header));
        }
        return amount(committed ? exchange.getResponse().getHeaders().getFirst(header) : null);
    }

    public static OptionalLong amount(@Nullable String value) {
        return value != null && AMOUNT.matcher(value.strip()).matches()
                ? OptionalLong.of(Long.parseLong(value.strip()))
                : OptionalLong.empty();
    }

    @Override
    public BodyReceipt body() {
        Supplier<BodyReceipt> latest = body;
        return latest == null ? BodyReceipt.NO_ANSWER : latest.get();
    }
}
