package io.github.headgate.internal.identity;

import java.net.InetAddress;
import java.util.List;
import java.util.function.Function;

/** Finds the client behind trusted proxies. Each proxy appends its peer, so only the right end can be believed. */
final class ProxyChain {

    private final CidrSet trusted;
    private final String header;
    private final boolean rfc7239;

    ProxyChain(List<String> trustedProxies, String header) {
        this.trusted = new CidrSet(trustedProxies);
        this.header = header;
        this.rfc7239 = header.equalsIgnoreCase("Forwarded");
    }

    boolean trusts(InetAddress peer) {
        return trusted.contains(peer);
    }

    /** @param headerLines all lines of a header, in the order received */
    InetAddress clientOf(InetAddress peer, Function<String, List<String>> headerLines) {
        if (!trusted.contains(peer)) {
            return peer;
        }
        String hops = String.join(",", headerLines.apply(header));
        InetAddress client = peer;
        for (int end = hops.length(); end > 0; ) {
            int separator = lastSeparator(hops, ',', end);
            String entry = hops.substring(separator + 1, end);
            end = separator;
            if (entry.isBlank()) {
                continue; // RFC 9110 has recipients skip empty list elements.
            }
            InetAddress hop = IpAddresses.parse(rfc7239 ? forParameter(entry) : entry);
            if (hop == null) {
                return client;
            }
            client = hop;
            if (!trusted.contains(hop)) {
                return client;
            }
        }
        return client;
    }

    private static String forParameter(String element) {
        for (int end = element.length(); end > 0; ) {
            int separator = lastSeparator(element, ';', end);
            String pair = element.substring(separator + 1, end).strip();
            if (pair.regionMatches(true, 0, "for=", 0, 4)) {
                return pair.substring(4).replace("\"", "");
            }
            end = separator;
        }
        return "";
    }

    /** Reads from the right, so that a quote the client left open cannot swallow what a proxy added. */
    private static int lastSeparator(String text, char separator, int end) {
        boolean quoted = false;
        for (int i = end - 1; i >= 0; i--) {
            char c = text.charAt(i);
            if (c == separator && !quoted) {
                return i;
            }
            if (c == '"' && !(quoted && i > 0 && text.charAt(i - 1) == '\\')) {
                quoted = !quoted;
            }
        }
        return -1;
    }
}
