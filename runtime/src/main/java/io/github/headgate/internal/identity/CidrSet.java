package io.github.headgate.internal.identity;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;

/** A set of addresses and CIDR ranges. */
final class CidrSet {

    private final List<IpSubnetFilterRule> ranges;

    /** The entries were checked when the configuration was read. */
    CidrSet(List<String> cidrs) {
        ranges = cidrs.stream().map(CidrSet::range).toList();
    }

    private static IpSubnetFilterRule range(String cidr) {
        int slash = cidr.indexOf('/');
        InetAddress address =
                Objects.requireNonNull(IpAddresses.parse(slash < 0 ? cidr : cidr.substring(0, slash)), cidr);
        int bits = address.getAddress().length * 8;
        int prefix =
                slash < 0 ? bits : Integer.parseInt(cidr.substring(slash + 1).strip());
        // An IPv4-mapped range counts its prefix over 128 bits.
        return new IpSubnetFilterRule(address, prefix > bits ? prefix - 96 : prefix, IpFilterRuleType.ACCEPT);
    }

    boolean isEmpty() {
        return ranges.isEmpty();
    }

    boolean contains(InetAddress address) {
        InetSocketAddress socket = new InetSocketAddress(address, 0);
        for (IpSubnetFilterRule range : ranges) {
            if (range.matches(socket)) {
                return true;
            }
        }
        return false;
    }
}
