package io.github.headgate.core.internal.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;
import io.github.headgate.core.internal.traffic.WaitTimes;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatienceTest {

    private static final double SECOND = 1e9;

    private static Call callWith(double timeoutSeconds, long maxWait) {
        return new Call(
                Priority.NORMAL, 0, 0, () -> "", Endpoint.UNKNOWN, (long) (timeoutSeconds * SECOND), maxWait, 0);
    }

    private static TrackedCall tracked(double baselineSeconds, Call call) {
        TrackedCall tracked = new CapacityLaw(
                        AdaptiveConcurrencyLimitOptions.defaults(AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY))
                .track(call, 0);
        IntStream.range(0, 12).forEach(answer -> tracked.endpoint.baseline.add(baselineSeconds * SECOND, 0));
        return tracked;
    }

    @ParameterizedTest
    @CsvSource({
        "0.01, 1, 1, 1, 0.1, 5",
        "0.01, 30, 10, 30, 1, 10",
        "1, 600, 300, 600, 30, 300",
        "1, 20, 20, 20, 6, 100",
        "0.01, 0, 2, 60, 0.2, 10",
        "2, 0, 80, 80, 12, 400"
    })
    void theTimesFollowFromTheBaselineAndTheTimeout(
            double baseline, double timeout, double patience, double most, double harmless, double lasting) {
        TrackedCall call = tracked(baseline, callWith(timeout, Call.AUTOMATIC));
        WaitTimes times = call.waitTimes();
        assertThat(Stream.of(call.patienceNanos(), (double) times.most(), (double) times.harmless(), (double)
                                times.lasting())
                        .map(nanos -> Math.rint(nanos / 1e6) / 1000))
                .containsExactly(patience, most, harmless, lasting);
    }

    @Test
    void eachDepartureMovesThePatienceAQuarterOfTheWay() {
        TrackedCall call = tracked(0.01, callWith(9, Call.AUTOMATIC));
        call.endpoint.patience.onCallerGaveUp(call.call, SECOND);
        assertThat(call.patienceNanos()).isEqualTo(7 * SECOND);
    }

    @Test
    void aCallThatCannotWaitMustBeLateByANinthOfThePatience() {
        TrackedCall call = tracked(0.5, callWith(9, 0));
        assertThat(call.endpoint.usualNanos(call.call)).isEqualTo(1.5 * SECOND);
        assertThat(call.endpoint.isPrompt(0.65 * SECOND)).isTrue();
        assertThat(call.endpoint.isPrompt(0.66 * SECOND)).isFalse();
    }

    @Test
    void aMixOfQuickAndSlowCallsIsOverdueAtThreeBaselines() {
        TrackedCall call = tracked(0.01, callWith(9, Call.AUTOMATIC));
        call.endpoint.baseline.add(SECOND, 0);
        assertThat(call.endpoint.usualNanos(call.call)).isEqualTo(3 * call.endpoint.baseline.nanos());
    }
}
