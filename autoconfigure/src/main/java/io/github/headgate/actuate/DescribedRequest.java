package io.github.headgate.actuate;

import io.github.headgate.client.Facts;
import io.github.headgate.client.Identity;
import io.github.headgate.internal.identity.IpAddresses;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.StringUtils;
import org.springframework.web.util.UriComponents;
import org.springframework.web.util.UriComponentsBuilder;

/** A request that an operator describes. Headers and claims are written {@code name=value,name=value}. */
record DescribedRequest(
        @Nullable String route,
        @Nullable String consumer,
        @Nullable String address,
        @Nullable String verb,
        @Nullable String target,
        @Nullable String headers,
        @Nullable String claims,
        @Nullable String authorities)
        implements Facts {

    private static final int LONGEST = 4096;

    DescribedRequest {
        if (Stream.of(route, consumer, address, verb, target, headers, claims, authorities)
                .anyMatch(text -> text != null && text.length() > LONGEST)) {
            throw BadRequests.request("Keep each parameter to " + LONGEST + " characters");
        }
        route = StringUtils.hasText(route) ? route : null;
        consumer = StringUtils.hasText(consumer) ? consumer : null;
    }

    Identity identity() {
        return new Identity(
                consumer,
                Set.copyOf(List.of(StringUtils.tokenizeToStringArray(authorities, ","))),
                Map.copyOf(pairs(claims)));
    }

    /** With no address, one that is reserved for documentation stands for any stranger. */
    @Override
    public InetAddress clientAddress() {
        // An IPv6 key is shown with its prefix, and may be pasted so.
        InetAddress parsed =
                IpAddresses.parse(StringUtils.hasText(address) ? address.replaceFirst("/\\d+$", "") : "192.0.2.0");
        if (parsed == null) {
            throw BadRequests.request("address must be an IP address, such as 192.0.2.7");
        }
        return parsed;
    }

    @Override
    public String method() {
        return StringUtils.hasText(verb) ? verb.toUpperCase(Locale.ROOT) : "GET";
    }

    @Override
    public PathContainer path() {
        return fromTarget(uri -> PathContainer.parsePath(Objects.requireNonNullElse(uri.getPath(), "/")));
    }

    @Override
    public @Nullable String header(String name) {
        Map<String, String> byName = new LinkedCaseInsensitiveMap<>(Locale.ROOT);
        byName.putAll(pairs(headers));
        return byName.get(name);
    }

    @Override
    public @Nullable String query(String name) {
        return fromTarget(uri -> Optional.ofNullable(uri.getQueryParams().getFirst(name))
                        .map(value -> URLDecoder.decode(value, StandardCharsets.UTF_8)))
                .orElse(null);
    }

    @Override
    public @Nullable String pathVariable(String name) {
        return null;
    }

    private <T> T fromTarget(Function<UriComponents, T> part) {
        try {
            return part.apply(UriComponentsBuilder.fromUriString(StringUtils.hasText(target) ? target : "/")
                    .build());
        } catch (IllegalArgumentException e) {
            throw BadRequests.request("path must be a path, such as /orders/7");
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
}
