package io.github.headgate.core.internal.capacity;

import static io.github.headgate.core.signal.Outcome.ERROR;
import static io.github.headgate.core.signal.Outcome.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.law.Sample;
import io.github.headgate.core.signal.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RejectionCapTest {
    private final RejectionCap rejections = new RejectionCap();

    @BeforeEach
    void refuseAtTwentyOne() {
        rejections.onWindow(refusingAt(21), 0.05, 30);
    }

    @Test
    void pausesThenTriesStepsThatDoubleAsFarAsLatencyAllows() {
        assertThat(caps(7, true)).containsExactly(20, 20, 21, 23, 27, 30, 30);
    }

    @Test
    void risesOnlyForDemand() {
        assertThat(caps(4, false)).containsOnly(20);
    }

    @Test
    void refusalsNeverRaiseTheCap() {
        rejections.onWindow(refusingAt(25), 0.05, 30);
        assertThat(rejections.cap()).isEqualTo(20);
    }

    @Test
    void threeNetErrorsInTheAddedPlacesTakeAStepBack() {
        caps(4, true);
        Stream.of(ERROR, ERROR, ERROR).forEach(outcome -> rejections.onSample(sample(outcome, 21)));
        Stream.of(SUCCESS, ERROR, ERROR, SUCCESS, ERROR).forEach(outcome -> rejections.onSample(sample(outcome, 22)));
        assertThat(rejections.cap()).isEqualTo(23);
        rejections.onSample(sample(ERROR, 23));
        assertThat(caps(2, true)).containsExactly(21, 21);
        Stream.of(ERROR, ERROR, ERROR).forEach(outcome -> rejections.onSample(sample(outcome, 23)));
        assertThat(caps(1, true)).containsExactly(22);
    }

    private List<Integer> caps(int windows, boolean shedding) {
        SampleWindow window = new SampleWindow();
        window.add(sample(SUCCESS, 10), 1e9, 0);
        if (shedding) {
            window.addShed(0);
        }
        List<Integer> caps = new ArrayList<>();
        for (int i = 0; i < windows; i++) {
            rejections.onWindow(window, 0.05, 30);
            caps.add(rejections.cap());
        }
        return caps;
    }

    private static SampleWindow refusingAt(int level) {
        SampleWindow window = new SampleWindow();
        for (int i = 0; i < 8; i++) {
            window.add(sample(SUCCESS, 10), 1e9, 0);
            window.add(sample(ERROR, level), 1e9, 0);
        }
        return window;
    }

    private static Sample sample(Outcome outcome, int level) {
        return new Sample(outcome, 1, level, true);
    }
}
