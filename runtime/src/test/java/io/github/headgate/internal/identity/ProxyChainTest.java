package io.github.headgate.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxyChainTest {

    private static String client(String peer, String header, String lines) {
        ProxyChain chain = new ProxyChain(List.of("10.0.0.0/8", "fd00::/8"), header);
        return IpAddresses.key(chain.clientOf(IpAddresses.parse(peer), name -> List.of(lines.split("~", -1))), 64);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            192.0.2.9 | 192.0.2.4                      | 192.0.2.9
            10.0.0.1  | ''                             | 10.0.0.1
            10.0.0.1  | 192.0.2.1, 192.0.2.4, 10.0.0.2 | 192.0.2.4
            10.0.0.1  | 192.0.2.1~192.0.2.4,,          | 192.0.2.4
            10.0.0.1  | 192.0.2.4, unknown, 10.0.0.2   | 10.0.0.2
            10.0.0.1  | localhost                      | 10.0.0.1
            10.0.0.1  | "192.0.2.1, 192.0.2.4          | 192.0.2.4
            10.0.0.1  | 192.0.2.4:5                    | 192.0.2.4
            10.0.0.1  | [::FFFF:192.0.2.4]:80          | 192.0.2.4
            fd00::1   | 2001:DB8:0:0:1:2:3:4           | 2001:db8::/64
            10.0.0.1  | 192.0.2.1, ffff::1             | ffff::/64
            """)
    void walksFromTheRightToTheFirstStranger(String peer, String lines, String client) {
        assertThat(client(peer, "X-Forwarded-For", lines)).isEqualTo(client);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            for=192.0.2.1, proto=https;For=192.0.2.4;by=10.0.0.1 | 192.0.2.4
            for="[2001:db8::1]:_port"                            | 2001:db8::/64
            for=192.0.2.4;host="a,for=192.0.2.1;for=192.0.2.2"   | 192.0.2.4
            for="192.0.2.1, for=192.0.2.4                        | 192.0.2.4
            for=192.0.2.1, for=_hidden                           | 10.0.0.1
            """)
    void readsTheStandardHeader(String line, String client) {
        assertThat(client("10.0.0.1", "Forwarded", line)).isEqualTo(client);
    }
}
