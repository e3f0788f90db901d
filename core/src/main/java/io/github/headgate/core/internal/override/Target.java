package io.github.headgate.core.internal.override;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Whom or what an override is for. */
public sealed interface Target {

    record ConsumerName(String name) implements Target {}

    record PolicyName(String name) implements Target {}

    /** A range of addresses, which may hold just one. An IPv4 address takes the top bits of {@code high}. */
    record Network(boolean ipv6, long high, long low, int prefix) implements Target {

        public static Network of(InetAddress address) {
            ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
            return bytes.capacity() == Integer.BYTES
                    ? new Network(false, (long) bytes.getInt() << Integer.SIZE, 0, Integer.SIZE)
                    : new Network(true, bytes.getLong(), bytes.getLong(), 2 * Long.SIZE);
        }

        /** The range with this shorter prefix that holds this one. */
        public Network widenedTo(int bits) {
            return new Network(ipv6, high & mask(bits), low & mask(bits - Long.SIZE), bits);
        }

        private static long mask(int bits) {
            return bits <= 0 ? 0 : -1L << (Long.SIZE - Math.min(bits, Long.SIZE));
        }

        public boolean contains(Network other) {
            return ipv6 == other.ipv6
                    && prefix <= other.prefix
                    && other.widenedTo(prefix).equals(this);
        }

        /** Its first address. */
        public byte[] bytes() {
            byte[] all = ByteBuffer.allocate(2 * Long.BYTES)
                    .putLong(high)
                    .putLong(low)
                    .array();
            return ipv6 ? all : Arrays.copyOf(all, Integer.BYTES);
        }

        /** The generated hash would give the ranges of one IPv4 network few different values. */
        @Override
        public int hashCode() {
            return (int) (((high * 0x9E37_79B9_7F4A_7C15L + low + prefix) * 0x9E37_79B9_7F4A_7C15L) >>> Integer.SIZE);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Network that
                    && high == that.high
                    && low == that.low
                    && prefix == that.prefix
                    && ipv6 == that.ipv6;
        }
    }
}
