package io.github.headgate.internal.identity;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.charge.ModelUse;
import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.core.internal.traffic.Endpoint;
import io.github.headgate.core.internal.traffic.EndpointLearner;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.text.CaseFolding;
import io.netty.handler.codec.http.cookie.Cookie;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;

/**
 * An HTTP request as the engine sees it. An adapter supplies the raw facts, and this class works out the
 * client's address, the selectors' values and the conditions from them.
 *
 * <p>A value that a later filter could change is remembered when first read, so that a charge after the response goes
 * to the key that was tested before it.
 */
public abstract class HttpRequestView implements RequestView {

    private static final String BEARER = "Bearer ";
    private static final CidrSet PRIVATE = new CidrSet(Settings.Client.PRIVATE_RANGES);

    private final IdentityRules rules;
    private final Placement placement;
    private Identity identity = Identity.ANONYMOUS;
    private FoundConsumer found = FoundConsumer.NOBODY;
    private @Nullable Boost boost;
    private @Nullable String apiKeyDigest;
    private @Nullable Map<Selector, Optional<String>> remembered;
    private @Nullable String address;
    private @Nullable List<PathContainer> pathReadings;
    private @Nullable ModelPaths modelPaths;
    private @Nullable ModelUse modelUse;

    protected HttpRequestView(IdentityRules rules, Placement placement) {
        this.rules = rules;
        this.placement = placement;
    }

    @Override
    public final Placement placement() {
        return placement;
    }

    @Override
    public String address() {
        if (address == null) {
            address = IpAddresses.key(clientAddress(), rules.ipv6Prefix);
        }
        return address;
    }

    @Override
    public final @Nullable String valueOf(Selector selector) {
        if (selector.ignoreCase()) {
            String value = valueOf(selector.plain());
            return value == null ? null : CaseFolding.fold(value);
        }
        return switch (selector.kind()) {
            case IP -> null;
            case CREDENTIAL -> identity.consumer();
            case GROUP ->
                found.group() == null ? identity.consumer() : found.group().name();
            case ROUTE -> placement.route();
            case SERVICE -> placement.service();
            case MODEL -> {
                String model = modelAsSent();
                yield model == null || model.isBlank() ? null : CaseFolding.fold(model);
            }
            case METHOD -> method();
            case HEADER -> remember(selector, this::header);
            case QUERY -> remember(selector, this::query);
            case COOKIE -> remember(selector, this::cookie);
            case BODY -> {
                String value = bodyField(selector.name());
                yield value == null || value.isBlank() ? null : value;
            }
            case PATH_VARIABLE -> remember(selector, this::unambiguousPathVariable);
            case CLAIM -> remember(selector, name -> String.join(",", Claims.valuesOf(identity, name)));
            case RESOLVER -> remember(selector, unanswered -> null);
        };
    }

    /**
     * In {@code /tenants/any/../acme} the variable is not the tenant that the upstream serves, so it makes no key. In
     * {@code /tenants/acme%2Forders} only its first part may be.
     */
    private @Nullable String unambiguousPathVariable(String name) {
        String value = PathReadings.hasDotSegment(path()) ? null : pathVariable(name);
        return value != null && PathReadings.hasOtherSeparator(path()) ? firstSegmentOf(value) : value;
    }

    private static @Nullable String firstSegmentOf(String value) {
        String[] segments = StringUtils.tokenizeToStringArray(value, "/\\", false, true);
        return segments.length == 0 ? null : segments[0];
    }

    public abstract InetAddress clientAddress();

    public abstract String method();

    public abstract PathContainer path();

    public abstract @Nullable String header(String name);

    public abstract @Nullable String query(String name);

    public abstract @Nullable String pathVariable(String name);

    /** Azure ignores the body's, so the path comes first. */
    final @Nullable String modelAsSent() {
        String inPath = remember(Selector.MODEL, unnamed -> modelPaths().model());
        return inPath != null ? inPath : bodyField(Selector.MODEL.toString());
    }

    private ModelPaths modelPaths() {
        if (modelPaths == null) {
            modelPaths = new ModelPaths(pathReadings());
        }
        return modelPaths;
    }

    @Override
    public final ModelUse modelUse() {
        if (modelUse == null) {
            modelUse = "websocket".equalsIgnoreCase(header("Upgrade"))
                    ? ModelUse.SESSION
                    : modelPaths().useBy(method(), hasBody());
        }
        return modelUse;
    }

    protected boolean hasBody() {
        return false;
    }

    /** Null until the body has been read. */
    protected @Nullable String bodyField(String path) {
        return null;
    }

    /** The first value of the cookie, with no quotes around it. */
    protected @Nullable String cookie(String name) {
        return Stream.ofNullable(header("Cookie"))
                .flatMap(line -> ServerCookieDecoder.LAX.decodeAll(line).stream())
                .filter(cookie -> cookie.name().equals(name))
                .map(Cookie::value)
                .findFirst()
                .orElse(null);
    }

    /** Every resource that the path may stand for. */
    final List<PathContainer> pathReadings() {
        if (pathReadings == null) {
            pathReadings = PathReadings.of(path());
            String handled = pathForLocalHandlers();
            if (handled != null && !path().value().equals(rules.basePath + handled)) {
                pathReadings = new ArrayList<>(pathReadings);
                pathReadings.addAll(PathReadings.of(PathContainer.parsePath(rules.basePath + handled)));
            }
        }
        return pathReadings;
    }

    /** For an unrouted request, the path below the base path and below any prefix that a forwarded header has added. */
    protected @Nullable String pathForLocalHandlers() {
        return null;
    }

    @Override
    public final ConditionMatch meetsConditionsOf(ActivePolicy policy) {
        return meetsConditionsOf(policy.name());
    }

    public final ConditionMatch meetsConditionsOf(String policy) {
        return meets(policy, matcher -> matcher.match(this, identity));
    }

    /** How this caller's requests meet the policy's conditions, if each method and path is taken as one reading. The patterns of a route, if any, narrow the paths. */
    public final ConditionMatch meetsConditionsOnAnyPath(String policy, List<String> routePaths) {
        return meets(policy, matcher -> matcher.matchOnAnyPath(this, identity, routePaths));
    }

    private ConditionMatch meets(String policy, Function<ConditionMatcher, ConditionMatch> match) {
        IdentityRules.PolicyConditions own = rules.conditions.get(policy);
        if (own == null) {
            return ConditionMatch.EVERY_READING;
        }
        ConditionMatch when = own.when() == null ? ConditionMatch.EVERY_READING : match.apply(own.when());
        return when == ConditionMatch.NO_READING || own.unless() == null
                ? when
                : when.and(match.apply(own.unless()).not());
    }

    @Override
    public final Endpoint endpointIn(EndpointLearner endpoints, long client) {
        return endpoints.endpointOf(placement.route(), method(), path().value(), client);
    }

    public final void identifyAs(Identity authenticated) {
        identity = authenticated;
    }

    /** With what the file or the directory adds. A principal that the directory does not know keeps its name. */
    public final void identifyAs(Identity authenticated, FoundConsumer consumer) {
        found = consumer;
        identifyAs(
                found.name() == null
                        ? authenticated
                        : new Identity(found.name(), authenticated.authorities(), authenticated.claims()));
    }

    @Override
    public final @Nullable ConsumerSettings consumerSettings() {
        return found.settings();
    }

    @Override
    public final @Nullable ConsumerSettings groupSettings() {
        return Objects.requireNonNullElse(found.group(), found).settings();
    }

    @Override
    public final boolean isUnknownConsumer() {
        return found.result() == FoundConsumer.Result.UNKNOWN && identity.consumer() != null;
    }

    public final FoundConsumer consumer() {
        return found;
    }

    @Override
    public final InetAddress ipAddress() {
        return clientAddress();
    }

    @Override
    public final @Nullable Boost boost() {
        return boost;
    }

    @Override
    public final void setBoost(@Nullable Boost found) {
        boost = found;
    }

    /** A key in the file names its owner even if no policy has asked who that is. */
    @Override
    public final String clientName() {
        return Objects.requireNonNullElseGet(
                identity.consumer() != null ? identity.consumer() : ownerOfApiKey(), this::address);
    }

    @Override
    public final boolean isLookupFailed() {
        return found.failed();
    }

    /** Keeps the first value read for a selector. A blank one is no value. */
    public final @Nullable String remember(Selector selector, Function<String, @Nullable String> readByName) {
        if (remembered == null) {
            remembered = new HashMap<>();
        }
        return remembered
                .computeIfAbsent(
                        selector,
                        absent -> Optional.ofNullable(readByName.apply(absent.name()))
                                .filter(value -> !value.isBlank()))
                .orElse(null);
    }

    /** The consumer that owns the request's API key, if any. */
    public final @Nullable String ownerOfApiKey() {
        String digest = rules.apiKeyOwners.isEmpty() ? null : apiKeyDigest();
        String owner = digest == null ? null : rules.apiKeyOwners.get(digest);
        String name = owner == null && digest != null ? sentKeyHeader() : null;
        String sent = name == null ? null : header(name);
        // A key in the file may have been written with its scheme.
        return sent != null && isBearerToken(name, sent) ? rules.apiKeyOwners.get(Sha256.hex(sent)) : owner;
    }

    /** Null if the request has no API key. */
    public final @Nullable String apiKeyDigest() {
        String name = apiKeyDigest == null ? sentKeyHeader() : null;
        String key = name == null ? null : header(name);
        if (key != null) {
            apiKeyDigest = Sha256.hex(
                    isBearerToken(name, key) ? key.substring(BEARER.length()).strip() : key);
        }
        return apiKeyDigest;
    }

    /** The first of the key headers that the request has. */
    private @Nullable String sentKeyHeader() {
        for (String name : rules.apiKeyHeaders) {
            if (StringUtils.hasText(header(name))) {
                return name;
            }
        }
        return null;
    }

    /** The SDKs of most model APIs send their key in this way. */
    private static boolean isBearerToken(@Nullable String header, String value) {
        return "Authorization".equalsIgnoreCase(header) && value.regionMatches(true, 0, BEARER, 0, BEARER.length());
    }

    /** The one to name in a challenge. */
    public final String apiKeyHeader() {
        return rules.apiKeyHeaders.get(0);
    }

    /** Skips trusted proxies, by the PROXY protocol and then by header. {@code headerLines} gives a header as it was received, before any filter. */
    protected final InetAddress clientBehind(
            InetAddress peer,
            Supplier<@Nullable InetAddress> proxiedSource,
            Function<String, List<String>> headerLines) {
        if (rules.proxies == null) {
            return peer;
        }
        InetAddress source = rules.proxies.trusts(peer) ? proxiedSource.get() : null;
        return rules.proxies.clientOf(source == null ? peer : source, headerLines);
    }

    /**
     * Whether the peer looks like a proxy that nobody has declared, so that many clients share its address.
     * Where some are declared, only a private address does.
     */
    protected final boolean isUndeclaredProxy(Supplier<InetAddress> peer, Predicate<String> hasHeader) {
        if (!rules.mayHaveUndeclaredProxy) {
            return false;
        }
        boolean forwarded = hasHeader.test(rules.addressHeader)
                || hasHeader.test("X-Forwarded-For")
                || hasHeader.test("Forwarded")
                || hasHeader.test("X-Real-IP");
        return forwarded
                && (rules.proxies == null || (PRIVATE.contains(peer.get()) && !rules.proxies.trusts(peer.get())));
    }
}
