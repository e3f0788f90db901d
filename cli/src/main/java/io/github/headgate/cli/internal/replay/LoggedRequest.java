package io.github.headgate.cli.internal.replay;

import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.core.internal.table.TopKeys;
import io.github.headgate.internal.directory.ConsumerFinder;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.identity.Identity;
import io.github.headgate.internal.identity.IpAddresses;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;

/** A line of a log, as the engine sees a request. Its user counts as a principal that Spring Security has authenticated. */
public final class LoggedRequest extends HttpRequestView implements TopKeys.Unranked {

    /** For conditions on the address, when the log has only a name. */
    private static final InetAddress UNKNOWN = Objects.requireNonNull(IpAddresses.parse("0.0.0.0"));

    /**
     * The request as far as its route.
     *
     * @param variables those of the route's path and host
     */
    record Routed(RequestLine line, Placement placement, Purpose purpose, Map<String, String> variables) {}

    private final LogEntry entry;
    private final Routed routed;
    private final List<String> headerNames;
    private final RequestScheduler scheduler;
    private final @Nullable InetAddress client;

    LoggedRequest(
            LogEntry entry,
            Routed routed,
            List<String> headerNames,
            Generation generation,
            RequestScheduler scheduler) {
        super(generation.identity(), routed.placement());
        this.entry = entry;
        this.routed = routed;
        this.headerNames = headerNames;
        this.scheduler = scheduler;
        InetAddress peer = parse(entry.address());
        this.client = peer == null
                ? null
                : clientBehind(
                        peer,
                        () -> null,
                        name -> Stream.ofNullable(header(name)).toList());
        Identity identity = Identity.named(entry.user().isEmpty() ? null : entry.user());
        ConsumerFinder consumers = generation.consumers();
        identifyAs(
                identity, (identity.consumer() == null ? consumers.byApiKey(this) : consumers.byName(identity)).join());
    }

    /** Java's servers write the port behind an IPv6 address of eight groups, with no brackets, and some a slash before it. */
    private static @Nullable InetAddress parse(String logged) {
        String text = logged.substring(logged.indexOf('/') + 1);
        InetAddress address = IpAddresses.parse(text);
        return address == null && StringUtils.countOccurrencesOf(text, ":") == 8
                ? IpAddresses.parse(text.substring(0, text.lastIndexOf(':')))
                : address;
    }

    LogEntry entry() {
        return entry;
    }

    boolean hasIpAddress() {
        return client != null;
    }

    @Override
    public String address() {
        return client == null ? entry.address().toLowerCase(Locale.ROOT) : super.address();
    }

    @Override
    public InetAddress clientAddress() {
        return client == null ? UNKNOWN : client;
    }

    @Override
    public Purpose purpose() {
        return routed.purpose();
    }

    @Override
    public RequestScheduler scheduler() {
        return scheduler;
    }

    @Override
    public String method() {
        return routed.line().method();
    }

    @Override
    public PathContainer path() {
        return routed.line().path();
    }

    @Override
    public @Nullable String header(String name) {
        int index = headerNames.indexOf(name.toLowerCase(Locale.ROOT));
        return index < 0 || entry.headers().get(index).isEmpty()
                ? null
                : entry.headers().get(index);
    }

    @Override
    public @Nullable String query(String name) {
        return routed.line().query(name);
    }

    @Override
    public @Nullable String pathVariable(String name) {
        return routed.variables().get(name);
    }
}
