package io.github.headgate.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CidrSetTest {

    /** Flipping one bit of a range's address leaves the range exactly when the bit is in the prefix. */
    @ParameterizedTest
    @ValueSource(strings = {"10.1.2.3", "255.255.255.255", "2001:db8::1", "7fff::1", "fd00::1", "ffff::1", "::1"})
    void aRangeHoldsWhatSharesItsPrefix(String text) throws UnknownHostException {
        int bits = IpAddresses.parse(text).getAddress().length * 8;
        for (int prefix = 0; prefix <= bits; prefix++) {
            CidrSet range = new CidrSet(List.of(text + "/" + prefix));
            for (int bit = 0; bit < bits; bit++) {
                byte[] other = IpAddresses.parse(text).getAddress();
                other[bit / 8] ^= (byte) (0x80 >> (bit % 8));
                assertThat(range.contains(InetAddress.getByAddress(other)))
                        .as("/%d, bit %d", prefix, bit)
                        .isEqualTo(bit >= prefix);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "::ffff:10.0.0.0/104, 10.9.9.9, true",
        "::ffff:10.0.0.0/104, 11.0.0.0, false",
        "0.0.0.0/0, ::1, false",
        "::/0, 10.0.0.1, false",
        "2001:db8::/32, ffff:ffff::1, false",
        "fd00::/8, ff02::1, false"
    })
    void familiesAndHighAddressesAreNotMixedUp(String range, String address, boolean held) {
        assertThat(new CidrSet(List.of(range)).contains(IpAddresses.parse(address)))
                .isEqualTo(held);
    }
}
