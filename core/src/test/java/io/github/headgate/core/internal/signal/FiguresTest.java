package io.github.headgate.core.internal.signal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FiguresTest {
    @ParameterizedTest
    @CsvSource({"0, 0 ms", "1500, 0.0015 ms", "12345678, 12.3 ms", "5e8, 500 ms", "1e9, 1 s", "36e11, 3600 s"})
    void showsTimesToThreeDigits(double nanos, String shown) {
        assertThat(Figures.time(nanos)).isEqualTo(shown);
    }

    @Test
    void showsSharesAsPercentages() {
        assertThat(Figures.percent(0.05)).isEqualTo("5%");
        assertThat(Figures.percent(2 / 3.0)).isEqualTo("66.7%");
    }
}
