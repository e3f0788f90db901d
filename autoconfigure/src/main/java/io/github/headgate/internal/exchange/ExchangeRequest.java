package io.github.headgate.internal.exchange;

import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.body.IncomingBody;
import io.github.headgate.internal.body.RequestBody;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.routing.ResponseTimeouts;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpCookie;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import reactor.util.context.ContextView;

/** A live request, read from its exchange only as far as the engine asks. */
public final class ExchangeRequest extends HttpRequestView {

    /** The official SDKs of OpenAI and Anthropic state their timeouts in these, in seconds. */
    private static final List<String> TIMEOUT_HEADERS = List.of("x-stainless-timeout", "x-stainless-read-timeout");

    private static final Pattern SECONDS = Pattern.compile("[1-9]\\d{0,8}(\\.\\d{1,9})?");

    private final ServerWebExchange exchange;
    private final ClientConnection connection;
    private final ExchangeRequests requests;
    private final Generation generation;
    private final ContextView context;
    private final Purpose purpose;
    private final @Nullable RouteBinding route;
    private @Nullable InetAddress clientAddress;

    /** As the live policies and the dry runs have read it, in that order. */
    private List<RequestBody> readings = List.of();

    ExchangeRequest(
            ExchangeRequests requests,
            ServerWebExchange exchange,
            ClientConnection connection,
            Generation generation,
            @Nullable RouteBinding route,
            Placement placement,
            ContextView context,
            Purpose purpose) {
        super(generation.identity(), placement);
        this.requests = requests;
        this.exchange = exchange;
        this.connection = connection;
        this.generation = generation;
        this.route = route;
        this.context = context;
        this.purpose = purpose;
    }

    /** The one that decided the request last. */
    public static Generation generationOf(Ticket ticket) {
        return ((ExchangeRequest) ticket.request()).generation;
    }

    @Override
    public Purpose purpose() {
        return purpose;
    }

    @Override
    public boolean alwaysNeedsConsumer() {
        return purpose == Purpose.READ_USAGE || generation.alwaysNeedsConsumer();
    }

    @Override
    public CompletableFuture<?> identify() {
        return requests.lookup.identify(exchange, this, generation.consumers(), context);
    }

    @Override
    public CompletableFuture<?> resolve(Set<Selector> resolvers) {
        return requests.lookup
                .resolveKeys(resolvers, exchange, this)
                .contextWrite(context)
                .toFuture();
    }

    @Override
    public long responseTimeoutNanos() {
        return route == null ? 0 : ResponseTimeouts.nanosOf(route.facts, requests.routes.defaultTimeout());
    }

    @Override
    public boolean isLoadBalanced() {
        return route != null && route.loadBalanced;
    }

    @Override
    public RequestScheduler scheduler() {
        return connection;
    }

    @Override
    public long queuedNanos() {
        return isServedHere() ? connection.queuedNanos() : 0;
    }

    /** Whether it is for a route of a service. */
    public boolean isServedHere() {
        return route != null && route.servedHere;
    }

    private boolean isProxied() {
        return route != null && !route.servedHere;
    }

    @Override
    public long patienceNanos() {
        if (purpose != Purpose.SERVE && connection.hasThread()) {
            return 0; // Only a request on its way to a handler can give its thread back.
        }
        return TIMEOUT_HEADERS.stream()
                .map(this::header)
                .filter(text -> text != null && SECONDS.matcher(text).matches())
                .mapToLong(text -> (long) (Double.parseDouble(text) * 1e9))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    @Override
    public CompletableFuture<@Nullable BodyProblem> readBody(BodyNeeds needs) {
        ServerHttpRequest cached = requests.routes.cachedRequestOf(exchange);
        ServerWebExchange source =
                cached == null ? exchange : exchange.mutate().request(cached).build();
        RequestBody body = new RequestBody(source, needs, clientName());
        readings = Stream.concat(readings.stream(), Stream.of(body)).toList();
        CompletableFuture<@Nullable BodyProblem> read =
                body.read(isProxied(), connection.hasBody()).toFuture();
        if (cached != null) {
            IncomingBody.showToWatchers(source);
        }
        return read;
    }

    /** Not if the client waits to be asked for its body, if reading would hold a thread, or if Spring may read that from the server as a form. */
    @Override
    public void onWait() {
        String type =
                Objects.requireNonNullElse(header(HttpHeaders.CONTENT_TYPE), "").toLowerCase(Locale.ROOT);
        boolean mayBeReadAsForm = type.contains("x-www-form-urlencoded")
                || (type.contains("multipart/")
                        && (!isProxied() || placement().service().isEmpty()));
        if (connection.hasBody()
                && !mayBeReadAsForm
                && header(HttpHeaders.EXPECT) == null
                && !connection.hasThread()
                && requests.routes.cachedRequestOf(exchange) == null) {
            IncomingBody.readAhead(exchange, clientName());
        }
    }

    @Override
    protected @Nullable String bodyField(String path) {
        return readings.stream()
                .map(body -> body.field(path))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    @Override
    public boolean hasRead(Set<String> fields) {
        return purpose != Purpose.SERVE
                || fields.stream().allMatch(field -> readings.stream().anyMatch(body -> body.hasRead(field)));
    }

    @Override
    protected boolean hasBody() {
        return connection.hasBody();
    }

    @Override
    public Prompt prompt() {
        return readings.isEmpty() ? Prompt.NONE : readings.get(0).prompt();
    }

    public boolean hasUndeclaredProxy() {
        return isUndeclaredProxy(connection::peer, name -> connection.firstLine(name) != null);
    }

    @Override
    public InetAddress clientAddress() {
        if (clientAddress == null) {
            clientAddress = clientBehind(connection.peer(), connection::proxiedSource, connection::headerLines);
        }
        return clientAddress;
    }

    @Override
    public String method() {
        return exchange.getRequest().getMethod().name();
    }

    @Override
    public PathContainer path() {
        return requests.routes.pathOf(exchange);
    }

    @Override
    public @Nullable String header(String name) {
        return exchange.getRequest().getHeaders().getFirst(name);
    }

    @Override
    protected @Nullable String pathForLocalHandlers() {
        return !isProxied()
                ? exchange.getRequest().getPath().pathWithinApplication().value()
                : null;
    }

    /** Spring reads all lines of the header, which HTTP/2 clients split. */
    @Override
    protected @Nullable String cookie(String name) {
        HttpCookie cookie = exchange.getRequest().getCookies().getFirst(name);
        return cookie == null ? null : cookie.getValue();
    }

    @Override
    public @Nullable String query(String name) {
        try {
            return exchange.getRequest().getQueryParams().getFirst(name);
        } catch (IllegalArgumentException undecodable) {
            return null; // Headgate fails open, so throwing would let a broken query escape the limit.
        }
    }

    @Override
    public @Nullable String pathVariable(String name) {
        return requests.routes.variablesOf(exchange).get(name);
    }
}
