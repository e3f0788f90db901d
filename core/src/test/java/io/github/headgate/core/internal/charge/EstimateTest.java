package io.github.headgate.core.internal.charge;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.BodyPrice;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EstimateTest {

    private static final BodyPrice WEIGHED = new BodyPrice.Tokens(1, 0.1, 4);

    private static Estimate of(long tokens, long declared, KeyHistory history) {
        return new Estimate(WEIGHED, 1, new Prompt(tokens, tokens / 2, declared), history);
    }

    @Test
    void aGuessAtTheOutputIsReservedButNotRequired() {
        assertThat(of(100, 50, KeyHistory.NONE).demand(10_000)).isEqualTo(new Estimate.Demand(100, 300, 300));
        assertThat(of(100, Prompt.UNDECLARED, KeyHistory.NONE.after(100, 100, 20))
                        .demand(10_000))
                .isEqualTo(new Estimate.Demand(100, 100, 180));
        assertThat(of(100, 50, KeyHistory.NONE).demand(80)).isEqualTo(new Estimate.Demand(80, 80, 80));
    }

    @Test
    void theUpstreamsTokenizerIsLearnedButNotTheOverheadOfShortPrompts() {
        KeyHistory dense = KeyHistory.NONE;
        KeyHistory padded = KeyHistory.NONE;
        for (int i = 0; i < 100; i++) {
            dense = dense.after(1000, 1400, 0);
            padded = padded.after(5, 25, 0);
        }

        assertThat(dense.inputOf(new Prompt(1000, 0, 0))).isBetween(1380L, 1400L);
        assertThat(padded.inputOf(new Prompt(10_000, 0, 0))).isBetween(10_000L, 11_000L);
    }

    @Test
    void aBodyThatCannotBeReadCostsTheReservation() {
        BodyReceipt unreadable =
                new BodyReceipt(BodyReceipt.Result.UNREADABLE, 200, BodyReceipt.UNREPORTED, 0, 0, 0, Map.of());

        assertThat(of(100, 50, KeyHistory.NONE).cost(unreadable)).isEqualTo(new Estimate.Cost(300, true));
        assertThat(of(100, 50, KeyHistory.NONE).cost(BodyReceipt.AWAITED)).isEqualTo(new Estimate.Cost(100, true));
        assertThat(of(100, 50, KeyHistory.NONE).cost(BodyReceipt.NO_ANSWER)).isEqualTo(new Estimate.Cost(0, false));
    }

    @Test
    void aPriceIsNotRoundedUpForTheErrorOfAFraction() {
        assertThat(new BodyPrice.Tokens(1, 0.1, 4).of(30, 30, 0)).isEqualTo(3);
    }
}
