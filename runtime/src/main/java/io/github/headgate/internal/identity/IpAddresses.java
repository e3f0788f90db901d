package io.github.headgate.internal.identity;

import io.github.headgate.core.internal.override.Target;
import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and writes IP addresses, never through DNS. */
public final class IpAddresses {

    /** RFC 7239 also allows an obfuscated port, which starts with an underscore. */
    private static final Pattern PORT = Pattern.compile(":(\\d{1,5}|_[\\w.-]+)");

    private static final int LONGEST = 128;

    /** Reserved for documentation, so that it stands for any client whose address is not known. */
    public static final InetAddress STRANGER = of(new byte[] {(byte) 192, 0, 2, 0});

    private IpAddresses() {}

    /** Takes an address with or without a port, brackets or a zone; null if the text is anything else. */
    public static @Nullable InetAddress parse(String text) {
        String entry = text.strip();
        if (entry.length() > LONGEST) {
            return null;
        }
        int colon = entry.indexOf(':');
        int hostEnd = entry.length();
        if (entry.startsWith("[")) {
            hostEnd = entry.indexOf(']') + 1;
        } else if (colon >= 0 && colon == entry.lastIndexOf(':')) {
            hostEnd = colon;
        }
        if (hostEnd < entry.length()
                && !PORT.matcher(entry).region(hostEnd, entry.length()).matches()) {
            return null;
        }
        byte[] bytes = NetUtil.createByteArrayFromIpAddressString(entry.substring(0, hostEnd));
        return bytes == null ? null : of(bytes);
    }

    /** Takes an address or a CIDR range; null for anything else. An IPv6 address alone stands for its client's network. */
    public static Target.@Nullable Network network(String text, int ipv6Prefix) {
        String[] parts = text.split("/", -1);
        InetAddress address = parse(parts[0]);
        if (address == null
                || parts.length > 2
                || (parts.length == 2 && !parts[1].strip().matches("\\d{1,3}"))) {
            return null;
        }
        Target.Network single = Target.Network.of(address);
        if (parts.length == 1) {
            return single.ipv6() ? single.widenedTo(ipv6Prefix) : single;
        }
        // An IPv4-mapped range counts its prefix over 128 bits.
        int prefix = Integer.parseInt(parts[1].strip()) - (!single.ipv6() && parts[0].contains(":") ? 96 : 0);
        return prefix >= 0 && prefix <= single.prefix() ? single.widenedTo(prefix) : null;
    }

    /** As {@link #network} reads it. One IPv4 address has no prefix. */
    public static String text(Target.Network network) {
        String first = NetUtil.bytesToIpAddress(network.bytes());
        return !network.ipv6() && network.prefix() == Integer.SIZE ? first : first + "/" + network.prefix();
    }

    /** The one spelling that is a key. An IPv6 address stands for its network, as in {@code 2001:db8::/64}. */
    static String key(InetAddress address, int ipv6Prefix) {
        byte[] bytes = address.getAddress();
        if (address instanceof Inet4Address || ipv6Prefix == 128) {
            return NetUtil.bytesToIpAddress(bytes);
        }
        for (int bit = ipv6Prefix; bit < 128; bit++) {
            bytes[bit / 8] &= (byte) ~(0x80 >> (bit % 8));
        }
        return NetUtil.bytesToIpAddress(bytes) + "/" + ipv6Prefix;
    }

    // The JDK turns an IPv4-mapped address into the IPv4 one.
    public static InetAddress of(byte[] bytes) {
        try {
            return InetAddress.getByAddress(bytes);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("An address has 4 or 16 bytes", e);
        }
    }
}
