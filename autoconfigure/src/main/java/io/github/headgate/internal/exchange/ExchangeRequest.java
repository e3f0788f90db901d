package io.github.headgate.internal.exchange;

import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.waiting.RequestScheduler;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.internal.body.RequestBody;
import io.github.headgate.internal.identity.HttpRequestView;
import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.HttpCookie;
import org.springframework.http.server.PathContainer;
import org.springframework.web.server.ServerWebExchange;
import reactor.util.context.ContextView;

/** A live request, read from its exchange only as far as the pipeline asks. */
public final class ExchangeRequest extends HttpRequestView {

    /** For a request that is only read, and is not being admitted. */
    public static final Placement UNROUTED = new Placement(null, "", List.of(), "", List.of());

    /** The attribute of an exchange whose tickets are closed at its end even if no route takes it. */
    public static final String FOLLOWED = ExchangeRequest.class.getName() + ".followed";

    /** The official SDKs of OpenAI and Anthropic state their timeouts in these, in seconds. */
    private static final List<String> TIMEOUT_HEADERS = List.of("x-stainless-timeout", "x-stainless-read-timeout");

    private static final Pattern SECONDS = Pattern.compile("[1-9]\\d{0,8}(\\.\\d{1,9})?");

    private final ServerWebExchange exchange;
    private final ClientConnection connection;
    private final ClientLookup lookup;
    private final ContextView context;
    private final Purpose purpose;
    private final @Nullable RouteBinding route;
    private @Nullable InetAddress clientAddress;

    /** As the live policies and the dry runs have read it, in that order. */
    private List<RequestBody> readings = List.of();

    /** The {@code context} is the subscriber's, in which Spring Security keeps the principal. */
    public ExchangeRequest(
            ServerWebExchange exchange,
            @Nullable RouteBinding route,
            Placement placement,
            ClientLookup lookup,
            ContextView context,
            Purpose purpose) {
        super(lookup.rules, placement);
        this.exchange = exchange;
        this.connection = new ClientConnection(exchange);
        this.lookup = lookup;
        this.context = context;
        this.route = route;
        this.purpose = purpose;
    }

    @Override
    public Purpose purpose() {
        return purpose;
    }

    @Override
    public boolean alwaysNeedsConsumer() {
        return purpose == Purpose.READ_USAGE || lookup.hasDirectory;
    }

    @Override
    public CompletableFuture<?> identify() {
        return lookup.identify(exchange, this)
                .flatMap(identity -> lookup.findConsumer(identity, this))
                .contextWrite(context)
                .toFuture();
    }

    @Override
    public CompletableFuture<?> resolve(Set<Selector> resolvers) {
        return lookup.resolveKeys(resolvers, exchange, this)
                .contextWrite(context)
                .toFuture();
    }

    @Override
    public long responseTimeoutNanos() {
        return route == null ? 0 : route.responseTimeoutNanos();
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
    public boolean isFollowedToItsEnd() {
        return route != null || exchange.getAttributes().containsKey(FOLLOWED);
    }

    @Override
    public long patienceNanos() {
        return TIMEOUT_HEADERS.stream()
                .map(this::header)
                .filter(text -> text != null && SECONDS.matcher(text).matches())
                .mapToLong(text -> (long) (Double.parseDouble(text) * 1e9))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    @Override
    public CompletableFuture<@Nullable BodyProblem> readBody(BodyNeeds needs) {
        RequestBody body = new RequestBody(exchange, needs);
        readings = Stream.concat(readings.stream(), Stream.of(body)).toList();
        return body.read(route != null, connection.hasBody()).toFuture();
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
    public Prompt prompt() {
        return readings.isEmpty() ? Prompt.NONE : readings.get(0).prompt();
    }

    public boolean hasUntrustedProxy() {
        return hasUntrustedProxy(name -> !connection.headerLines(name).isEmpty());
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

    /** The very path that the gateway's own predicates saw, if any looked. */
    @Override
    public PathContainer path() {
        PathContainer matched = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_PREDICATE_PATH_CONTAINER_ATTR);
        return matched != null ? matched : exchange.getRequest().getPath();
    }

    @Override
    public @Nullable String header(String name) {
        return exchange.getRequest().getHeaders().getFirst(name);
    }

    @Override
    protected @Nullable String pathForLocalHandlers() {
        return route == null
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
        return ServerWebExchangeUtils.getUriTemplateVariables(exchange).get(name);
    }
}
