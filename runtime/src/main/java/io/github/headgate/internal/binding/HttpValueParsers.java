package io.github.headgate.internal.binding;

import io.netty.util.NetUtil;
import java.net.URI;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.pattern.PathPatternParser;

/** Reads header names, methods, paths, hosts, addresses and statuses. A value is null if absent or mistaken. */
public final class HttpValueParsers {

    private static final String TOKEN = "[\\w!#$%&'*+.^`|~-]+";

    /** A name with no empty label, or an IPv6 address in brackets. */
    private static final String HOST = "(?:(?![\\w.-]*\\.\\.)\\w[\\w.-]*|\\[[\\p{XDigit}:.]+])";

    private HttpValueParsers() {}

    public static boolean isHeaderName(String name) {
        return name.matches(TOKEN);
    }

    /** Names joined by dots, such as {@code user.email}. */
    public static boolean isFieldPath(String path) {
        return path.matches("[^\\s,\\[\\]*]{1,256}") && !("." + path + ".").contains("..") && !path.startsWith("$.");
    }

    public static @Nullable String headerName(ConfigNode node) {
        return ValueParsers.parse(
                node, "Write a header's name, with no spaces or colon.", text -> isHeaderName(text) ? text : null);
    }

    public static @Nullable String method(ConfigNode node) {
        return ValueParsers.parse(
                node,
                "Write one method, such as POST.",
                text -> text.matches("[A-Za-z_-]+") ? text.toUpperCase(Locale.ROOT) : null);
    }

    public static @Nullable String pathPattern(ConfigNode node) {
        return ValueParsers.parse(
                node,
                "Write a pattern as for the gateway's Path predicate, starting with a slash, such as /orders/**.",
                text -> text.startsWith("/")
                        ? PathPatternParser.defaultInstance.parse(text).getPatternString()
                        : null);
    }

    public static @Nullable String hostName(ConfigNode node) {
        return ValueParsers.parse(
                node,
                "Write one host name, such as api.example.com, with no scheme, port or wildcard.",
                text -> text.matches(HOST) ? text.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "") : null);
    }

    public static @Nullable URI upstream(ConfigNode node) {
        return ValueParsers.parse(
                node,
                "Write the scheme, host and port of a route's uri, with no path, such as http://orders:8080 or lb://orders.",
                text -> text.matches("(?i)(https?|wss?|lb)://([^/?#@]*@)?" + HOST + "(:\\d{1,5})?/?")
                        ? URI.create(text)
                        : null);
    }

    public static @Nullable String cidr(ConfigNode node) {
        return ValueParsers.parse(
                node, "Write an address or a CIDR range, such as 10.0.0.0/8 or 2001:db8::/32.", text -> {
                    String[] parts = text.split("\\s*/\\s*", -1);
                    byte[] address = NetUtil.createByteArrayFromIpAddressString(parts[0]);
                    if (address == null || parts.length > 2 || parts[0].length() > 64) {
                        return null;
                    }
                    int prefix = parts.length == 1 ? address.length * 8 : Integer.parseUnsignedInt(parts[1]);
                    boolean mapped = address.length == 16
                            && NetUtil.bytesToIpAddress(address).startsWith("::ffff:");
                    return prefix >= (mapped ? 96 : 0) && prefix <= address.length * 8 ? parts[0] + "/" + prefix : null;
                });
    }

    /** Statuses, and classes such as 5xx. */
    public static Set<Integer> statuses(ConfigNode list) {
        Set<Integer> statuses = new HashSet<>();
        ValueParsers.each(
                        list,
                        item -> ValueParsers.parse(
                                item,
                                "Write a status from 100 to 599, or a class such as 5xx.",
                                text -> text.matches("[1-5](\\d\\d|[xX]{2})") ? text : null))
                .forEach(text -> IntStream.rangeClosed(bound(text, "0"), bound(text, "9"))
                        .forEach(statuses::add));
        return statuses;
    }

    private static int bound(String status, String digit) {
        return Integer.parseInt(status.replaceAll("[xX]", digit));
    }
}
