package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.core.internal.override.Target;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.identity.Identity;
import io.github.headgate.internal.identity.IpAddresses;
import io.github.headgate.internal.settings.Settings;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;
import org.springframework.web.util.UriUtils;

/**
 * A client or a request that an operator describes. What is not known is null, so that an answer can name what it assumes.
 *
 * @param target the raw path and query
 */
public record DescribedRequest(
        @Nullable String route,
        @Nullable InetAddress address,
        Identity identity,
        @Nullable String method,
        @Nullable String target,
        @Nullable String host,
        @Nullable Integer port,
        List<Map.Entry<String, String>> headers,
        @Nullable String body) {

    public static final List<String> FIELDS = List.of(
            "address",
            "consumer",
            "route",
            "request",
            "method",
            "path",
            "host",
            "port",
            "headers",
            "claims",
            "authorities");

    private static final Pattern URL = Pattern.compile("(?is)(?:https?://(?:[^/?#]*@)?([^/?#]*+))?([^#]*+).*");
    private static final Pattern NOT_IN_A_URI = Pattern.compile("[^\\w.~:/?@!$&'()*+,;=%-]+");

    /** A field wins over what the pasted {@code request} says. Headers and claims are written {@code name=value,name=value}. */
    public static DescribedRequest of(Fields fields) {
        String text = fields.text("request");
        PastedRequest pasted = text == null ? PastedRequest.NONE : PastedRequest.parse(text);
        List<Map.Entry<String, String>> headers =
                new ArrayList<>(pairs(fields.text("headers")).entrySet());
        headers.addAll(pasted.headers());
        String method = fields.has("method") ? fields.text("method") : pasted.method();
        String url = fields.has("path") ? fields.text("path") : pasted.target();
        Matcher parts = URL.matcher(Objects.requireNonNullElse(url, ""));
        String authority = parts.matches() ? parts.group(1) : null;
        String host = Stream.concat(
                        Stream.of(
                                        Stream.ofNullable(fields.text("host")),
                                        headers.stream()
                                                .filter(header ->
                                                        header.getKey().equalsIgnoreCase(HttpHeaders.HOST))
                                                .map(Map.Entry::getValue))
                                .flatMap(Function.identity()),
                        Stream.ofNullable(authority))
                .findFirst()
                .orElse(null);
        DescribedRequest request = new DescribedRequest(
                fields.text("route"),
                // An IPv6 key is shown with its prefix, and may be pasted so.
                fields.read(
                        "address",
                        "an IP address, such as 192.0.2.7",
                        typed -> IpAddresses.parse(typed.replaceFirst("(?<=:)([^/]*)/\\d+$", "$1"))),
                new Identity(
                        fields.text("consumer"),
                        Set.copyOf(List.of(StringUtils.tokenizeToStringArray(fields.text("authorities"), ","))),
                        Map.copyOf(pairs(fields.text("claims")))),
                method == null ? null : method.toUpperCase(Locale.ROOT),
                url == null ? null : encoded(parts.group(2)),
                host,
                fields.read("port", "a number up to 65535", DescribedRequest::portOf),
                headers,
                pasted.body());
        request.uri(); // Refuses a malformed one, whether or not a policy asks for it.
        return request;
    }

    private static @Nullable Integer portOf(String typed) {
        return typed.matches("\\d{1,5}") && Integer.parseInt(typed) <= 65_535 ? Integer.valueOf(typed) : null;
    }

    private static String encoded(String target) {
        return (target.startsWith("/") ? "" : "/")
                + NOT_IN_A_URI
                        .matcher(target)
                        .replaceAll(illegal -> UriUtils.encode(illegal.group(), StandardCharsets.UTF_8));
    }

    /** Whether only a client is described, so that every route is of interest. */
    public boolean isClientOnly() {
        return route == null && target == null && method == null;
    }

    public InetAddress peer() {
        return Objects.requireNonNullElse(address, IpAddresses.STRANGER);
    }

    /** A request that has the proxies' header, and no address beside it, is taken to come from one of them. */
    DescribedRequest behind(Settings.Client client) {
        Target.Network proxies = client.trustedProxies().isEmpty()
                ? null
                : IpAddresses.network(client.trustedProxies().get(0), 128);
        return address != null || proxies == null || !hasHeader(client.addressHeader())
                ? this
                : new DescribedRequest(
                        route, IpAddresses.of(proxies.bytes()), identity, method, target, host, port, headers, body);
    }

    boolean hasHeader(String name) {
        return headers.stream().anyMatch(header -> header.getKey().equalsIgnoreCase(name));
    }

    public URI uri() {
        try {
            return new URI("http://" + Objects.requireNonNullElse(host, "localhost")
                    + Objects.requireNonNullElse(target, "/"));
        } catch (URISyntaxException malformed) {
            throw new BadRequestException("path must be a path, such as /orders/7, and host a host's name");
        }
    }

    private static Map<String, String> pairs(@Nullable String list) {
        return StringUtils.commaDelimitedListToSet(list).stream()
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(
                        pair -> pair[0].strip(),
                        pair -> pair.length > 1 ? pair[1].strip() : "",
                        (first, second) -> first));
    }

    /** The headers, the query and the body may hold credentials. */
    @Override
    public String toString() {
        return "DescribedRequest[" + identity.consumer() + "]";
    }
}
