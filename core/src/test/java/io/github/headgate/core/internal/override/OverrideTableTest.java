package io.github.headgate.core.internal.override;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.policy.ManualTicker;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverrideTableTest {

    private static final Duration HOUR = Duration.ofHours(1);
    private static final OperatorOverride.Id ACME =
            new OperatorOverride.Id(OperatorOverride.Kind.BAN, new Target.ConsumerName("acme"));

    private final ManualTicker ticker = new ManualTicker();
    private final OverrideTable table = new OverrideTable(ticker);

    private static OperatorOverride.Details at(long epochSecond) {
        return new OperatorOverride.Details(1, "pat", "a test", Instant.ofEpochSecond(epochSecond), true);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 16})
    void anAddressIsBannedExactlyIfItsLeadingBitsAreThoseOfARange(int bytes) throws UnknownHostException {
        Random random = new Random(bytes);
        Set<String> ranges = new HashSet<>();
        List<byte[]> bases = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            byte[] address = new byte[bytes];
            random.nextBytes(address);
            int prefix = 12 + random.nextInt(8 * bytes - 11);
            bases.add(address);
            ranges.add(bitsOf(address).substring(0, prefix));
            table.set(
                    new OperatorOverride.Id(
                            OperatorOverride.Kind.BAN,
                            Target.Network.of(InetAddress.getByAddress(address)).widenedTo(prefix)),
                    at(0),
                    HOUR);
        }
        int banned = 0;
        for (int i = 0; i < 3000; i++) {
            byte[] near = bases.get(random.nextInt(bases.size())).clone();
            near[random.nextInt(bytes)] ^= (byte) (1 << random.nextInt(8));
            boolean expected = ranges.stream().anyMatch(bitsOf(near)::startsWith);

            assertThat(table.clients.banOf(InetAddress.getByAddress(near), null) != null)
                    .isEqualTo(expected);
            banned += expected ? 1 : 0;
        }
        assertThat(banned).isBetween(500, 2500);
    }

    private static String bitsOf(byte[] address) {
        return new BigInteger(1, address).setBit(8 * address.length).toString(2).substring(1);
    }

    @Test
    void anEndWinsOverTheBanThoughItsClockIsBehindAndIsKeptForAsLong() {
        OperatorOverride ban = new OverrideTable(ticker).set(ACME, at(5000), HOUR);
        table.merge(ban);
        table.set(ACME, at(1000), Duration.ZERO);
        ticker.advance(HOUR.minusSeconds(1));
        table.sweep();

        table.merge(ban);

        assertThat(table.inForce()).isEmpty();
        assertThat(table.clients).isNull();
        ticker.advance(Duration.ofSeconds(1));
        table.sweep();
        assertThat(table.all()).isEmpty();
    }

    @Test
    void aFullTableTakesNoNewOverrideButEndsAnOldOne() {
        table.set(ACME, at(0), HOUR);
        long taken = IntStream.range(0, OverrideTable.MOST_OVERRIDES)
                .mapToObj(i -> table.set(
                        new OperatorOverride.Id(OperatorOverride.Kind.BAN, new Target.ConsumerName("c" + i)),
                        at(0),
                        HOUR))
                .filter(Objects::nonNull)
                .count();

        assertThat(taken).isEqualTo(OverrideTable.MOST_OVERRIDES - 1);
        table.set(ACME, at(0), Duration.ZERO);
        assertThat(table.clients.banOf(null, new Acme())).isNull();
    }

    private record Acme() implements Caller {
        @Override
        public String address() {
            return "192.0.2.1";
        }

        @Override
        public String valueOf(Selector selector) {
            return "acme";
        }
    }
}
