package io.github.headgate.core.rate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretHashTest {

    @Test
    void everyCharacterPositionAndLengthCounts() {
        SecretHash hash = new SecretHash(new Random(1));
        Set<String> texts = new HashSet<>();
        for (int length = 0; length <= 70; length++) {
            texts.add("\0".repeat(length));
            for (int position = 0; position < length; position++) {
                for (char c : new char[] {1, 'a', 0x8000, 0xD800}) {
                    texts.add("\0".repeat(position) + c + "\0".repeat(length - position - 1));
                }
            }
        }

        assertThat(texts.stream().mapToLong(hash::of).distinct().count()).isEqualTo(texts.size());
    }

    @Test
    void anotherDrawIsAnotherHash() {
        for (String text : List.of("", "192.0.2.1", "x".repeat(4096))) {
            assertThat(new SecretHash(new Random(1)).of(text))
                    .isEqualTo(new SecretHash(new Random(1)).of(text))
                    .isNotEqualTo(new SecretHash(new Random(2)).of(text));
        }
    }

    /** The top of the high half picks the segment, and the top of the low half the slot. */
    @ParameterizedTest
    @ValueSource(ints = {56, 24})
    void neighbouringAddressesSpreadEvenlyUnderEveryDraw(int shift) {
        List<String> addresses = IntStream.range(0, 8192)
                .mapToObj(i -> "10.0." + i / 256 + "." + i % 256)
                .toList();
        for (int seed = 0; seed < 20; seed++) {
            SecretHash hash = new SecretHash(new Random(seed));
            int[] counts = new int[256];
            addresses.forEach(address -> counts[(int) (hash.of(address) >>> shift) & 255]++);

            double chiSquared = IntStream.of(counts)
                    .mapToDouble(count -> Math.pow(count - 32, 2) / 32)
                    .sum();
            assertThat(chiSquared).as("seed %d", seed).isBetween(155.0, 355.0);
        }
    }
}
