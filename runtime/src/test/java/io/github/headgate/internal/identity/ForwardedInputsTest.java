package io.github.headgate.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

public class ForwardedInputsTest {

    private static final InetAddress PROXY = IpAddresses.parse("10.0.0.1");
    private static final InetAddress CLIENT = IpAddresses.parse("192.0.2.4");
    private static final ProxyChain PLAIN = new ProxyChain(List.of("10.0.0.0/8"), "X-Forwarded-For");
    private static final ProxyChain STANDARD = new ProxyChain(List.of("10.0.0.0/8"), "Forwarded");

    public static List<String> seeds() {
        return List.of(
                "1.2.3.4:80, 10.0.0.2",
                "[fe80::1%eth0]:_a",
                "::ffff:1.2.3.4",
                "for=\"[::1]:1\";by=\"\\\"",
                "\"",
                "[",
                "[]");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    public void aClientCannotChooseItsAddress(String sent) {
        assertThat(PLAIN.clientOf(PROXY, name -> List.of(sent + ", 192.0.2.4, 10.0.0.2")))
                .isEqualTo(CLIENT);
        assertThat(STANDARD.clientOf(PROXY, name -> List.of(sent, "for=\"192.0.2.4:80\";proto=https")))
                .isEqualTo(CLIENT);

        // A proxy that passes the header on unchanged must still lead to one address with one spelling.
        for (ProxyChain chain : List.of(PLAIN, STANDARD)) {
            InetAddress found = chain.clientOf(PROXY, name -> List.of(sent));
            assertThat(IpAddresses.parse(IpAddresses.key(found, 128))).isEqualTo(found);
        }
    }
}
