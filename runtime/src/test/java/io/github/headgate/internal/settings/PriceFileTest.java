package io.github.headgate.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.TokenCounts;
import io.github.headgate.core.internal.policy.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class PriceFileTest {
    public static final String FILE = """
   {"sample_spec": {"input_cost_per_token": "the price of a token", "mode": "chat"},
    "big": {"input_cost_per_token": 2.5e-06, "output_cost_per_token": 1e-05, "cache_read_input_token_cost": 2.5e-07,
            "cache_creation_input_token_cost": 3.125e-06, "output_cost_per_reasoning_token": 2e-05,
            "input_cost_per_token_above_200k_tokens": 5e-06, "regions": ["eu"], "search": {"input_cost_per_token": 9}},
    "cloud/small": {"input_cost_per_token": 1e-07, "output_cost_per_token": null},
    "pictures": {"output_cost_per_image": 0.04}}
   """;

    private static Map<String, BodyPrice.Tokens> parse(String text) {
        return PriceFile.parse(text.getBytes(UTF_8));
    }

    @Test
    void eachKindOfTokenHasItsPriceAndALongPromptAnother() {
        Map<String, BodyPrice.Tokens> models = parse(FILE);
        assertThat(models).containsOnlyKeys("big", "cloud/small", "small");
        assertThat(models.get("big").costOf(new TokenCounts(1110, 100, 10, 30, 10)))
                .isEqualByComparingTo("0.00295625");
        assertThat(models.get("big").costOf(TokenCounts.of(200_000, 0))).isEqualByComparingTo("0.5");
        assertThat(models.get("big").costOf(TokenCounts.of(200_001, 1))).isEqualByComparingTo("1.000015");
        assertThat(models.get("small").costOf(new TokenCounts(10, 5, 0, 7, 0))).isEqualByComparingTo("0.000001");
    }

    @Test
    void letterCaseSpacingLineEndsAndQuotedNumbersChangeNothing() {
        assertThat(Stream.of(
                        FILE.toUpperCase(Locale.ROOT).replace("NULL", "null"),
                        "\ufeff" + FILE.replace("\n", "\r\n"),
                        FILE.replace(": ", "\t:"),
                        FILE.replace("1e-05", "\" 0.00001 \"")))
                .allSatisfy(text -> assertThat(parse(text)).isEqualTo(parse(FILE)));
    }

    @Test
    void aBadFileIsAMistakeThatNamesTheCause(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("prices.json");
        for (List<String> bad : List.of(
                List.of(FILE.substring(0, 200), "is cut off, at line 3"),
                List.of(FILE.replace("1e-05", "-1"), "output_cost_per_token of 'big' is no price"),
                List.of(FILE.replace("1e-05", "\"0,00001\""), "is no price"),
                List.of("big,2.5,10", "not JSON"),
                List.of("{}", "LiteLLM's format"))) {
            Files.writeString(file, bad.get(0));
            assertThatThrownBy(
                            () -> TestConfigurations.settings(TestConfigurations.yaml("headgate.prices.file: " + file)))
                    .hasMessageContainingAll("headgate.prices.file", bad.get(1));
        }
    }

    public static void isRefusedOrHasNoNegativePrice(String text) {
        Map<String, BodyPrice.Tokens> models;
        try {
            models = parse(text);
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageContaining("file");
            return;
        }
        assertThat(models.values())
                .allSatisfy(
                        price -> assertThat(Unit.MONEY.roundedUp(price.costOf(new TokenCounts(300_000, 1, 1, 2, 1))))
                                .isNotNegative());
    }
}
