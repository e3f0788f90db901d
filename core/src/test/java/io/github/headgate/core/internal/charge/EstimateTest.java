package io.github.headgate.core.internal.charge;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.policy.TokenCounts;
import io.github.headgate.core.internal.policy.Unit;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EstimateTest {

    private static final BodyPrice WEIGHED = BodyPrice.Tokens.weights(1, 0.1, 1, 4);

    private static Estimate of(long tokens, long declared, KeyHistory history) {
        return new Estimate(WEIGHED, Prices.NONE, null, 1, new Prompt(tokens, tokens / 2, declared), history);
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
        BodyReceipt unreadable = BodyReceipt.of(BodyReceipt.Result.UNREADABLE, 200, BodyReceipt.UNREPORTED, 0);

        assertThat(of(100, 50, KeyHistory.NONE).cost(unreadable)).isEqualTo(new Estimate.Cost(300, true));
        assertThat(of(100, 50, KeyHistory.NONE).cost(BodyReceipt.AWAITED)).isEqualTo(new Estimate.Cost(100, true));
        assertThat(of(100, 50, KeyHistory.NONE).cost(BodyReceipt.NO_ANSWER)).isEqualTo(new Estimate.Cost(0, false));
    }

    @Test
    void aPriceIsNotRoundedUpForTheErrorOfAFraction() {
        assertThat(of(0, 0, KeyHistory.NONE)
                        .cost(served(new TokenCounts(30, 30, 0, 0, 0)))
                        .amount())
                .isEqualTo(3);
    }

    private static BodyReceipt served(TokenCounts tokens) {
        return new BodyReceipt(BodyReceipt.Result.SERVED, 200, tokens, 0, Map.of(), null, null);
    }

    /** The expected cost is worked out in whole units of 10^-12, with no decimal class. */
    @Test
    void aMillionCallsEachCostTheirExactPriceRoundedUpToAHundredMillionth() {
        Random random = new Random(24);
        for (int model = 0; model < 1000; model++) {
            long[] price = random.doubles(5)
                    .mapToLong(share -> (long) Math.pow(10, 9 * share) - 1)
                    .toArray();
            List<BigDecimal> each = LongStream.of(price)
                    .mapToObj(units -> BigDecimal.valueOf(units, 12))
                    .toList();
            Prices prices = new Prices(
                    "USD",
                    Map.of(
                            "m",
                            new BodyPrice.Tokens(
                                    each.get(0),
                                    each.get(1),
                                    each.get(2),
                                    each.get(3),
                                    each.get(4),
                                    Long.MAX_VALUE,
                                    null)));
            Estimate estimate =
                    new Estimate(new BodyPrice.Money("USD"), prices, "m", 1, new Prompt(9, 4, 9), KeyHistory.NONE);
            long[] expected = new long[1000];
            long[] charged = new long[1000];
            for (int call = 0; call < 1000; call++) {
                long[] tokens = random.doubles(5)
                        .mapToLong(share -> (long) Math.pow(10, 6 * share) - 1)
                        .toArray();
                expected[call] = (IntStream.range(0, 5)
                                        .mapToLong(kind -> tokens[kind] * price[kind])
                                        .sum()
                                + 9999)
                        / 10_000;
                charged[call] = estimate.cost(served(new TokenCounts(
                                tokens[0] + tokens[1] + tokens[2],
                                tokens[1],
                                tokens[2],
                                tokens[3] + tokens[4],
                                tokens[4])))
                        .amount();
            }
            assertThat(charged).isEqualTo(expected);
            assertThat(new BigDecimal(
                            Unit.MONEY.shown(LongStream.of(charged).sum()).toString()))
                    .isEqualByComparingTo(
                            BigDecimal.valueOf(LongStream.of(expected).sum(), 8));
        }
    }
}
