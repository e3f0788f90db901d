package io.github.headgate.config;

import io.netty.util.NetUtil;
import java.net.URI;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.pattern.PathPatternParser;

/** Reads the values that name parts of HTTP and of networks. Each gives null when absent, or after a mistake. */
final class HttpValues {

    private static final String TOKEN = "[\\w!#$%&'*+.^`|~-]+";

    /** A name with no empty label, or an IPv6 address in brackets. */
    private static final String HOST = "(?:(?![\\w.-]*\\.\\.)\\w[\\w.-]*|\\[[\\p{XDigit}:.]+])";

    private HttpValues() {}

    static boolean isHeaderName(String name) {
        return name.matches(TOKEN);
    }

    static @Nullable String headerName(Node node) {
        return Values.parse(
                node, "Write a header's name, with no spaces or colon.", text -> isHeaderName(text) ? text : null);
    }

    static @Nullable String method(Node node) {
        return Values.parse(
                node,
                "Write one method, such as POST.",
                text -> text.matches("[A-Za-z_-]+") ? text.toUpperCase(Locale.ROOT) : null);
    }

    static @Nullable String pathPattern(Node node) {
        return Values.parse(
                node,
                "Write a pattern as for the gateway's Path predicate, starting with a slash, such as /orders/**.",
                text -> text.startsWith("/")
                        ? PathPatternParser.defaultInstance.parse(text).getPatternString()
                        : null);
    }

    static @Nullable String hostName(Node node) {
        return Values.parse(
                node,
                "Write one host name, such as api.example.com, with no scheme, port or wildcard.",
                text -> text.matches(HOST) ? text.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "") : null);
    }

    static @Nullable URI upstream(Node node) {
        return Values.parse(
                node,
                "Write the scheme, host and port of a route's uri, with no path, such as http://orders:8080 or lb://orders.",
                text -> text.matches("(?i)(https?|wss?|lb)://([^/?#@]*@)?" + HOST + "(:\\d{1,5})?/?")
                        ? URI.create(text)
                        : null);
    }

    static @Nullable String cidr(Node node) {
        return Values.parse(node, "Write an address or a CIDR range, such as 10.0.0.0/8 or 2001:db8::/32.", text -> {
            String[] parts = text.split("\\s*/\\s*", -1);
            byte[] address = NetUtil.createByteArrayFromIpAddressString(parts[0]);
            if (address == null || parts.length > 2 || parts[0].length() > 64) {
                return null;
            }
            int prefix = parts.length == 1 ? address.length * 8 : Integer.parseUnsignedInt(parts[1]);
            boolean mapped =
                    address.length == 16 && NetUtil.bytesToIpAddress(address).startsWith("::ffff:");
            return prefix >= (mapped ? 96 : 0) && prefix <= address.length * 8 ? parts[0] + "/" + prefix : null;
        });
    }

    /** Statuses, and classes such as 5xx. */
    static Set<Integer> statuses(Node list) {
        Set<Integer> statuses = new HashSet<>();
        Values.each(
                        list,
                        item -> Values.parse(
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
