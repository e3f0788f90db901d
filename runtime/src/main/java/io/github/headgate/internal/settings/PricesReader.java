package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.MapSplitter;
import io.github.headgate.internal.binding.ValueParsers;
import io.github.headgate.internal.text.CaseFolding;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Reads {@code prices}. */
final class PricesReader {
    private static final BigDecimal DEAREST = BigDecimal.valueOf(1_000_000_000);
    private static final int DIGITS_OF_A_MILLION = 6;

    private PricesReader() {}

    static Prices read(ConfigNode node) {
        ConfigNode.Block block = node.block(SettingsSchema.PricesBlock.class);
        String currency = Objects.requireNonNullElse(
                ValueParsers.parse(
                        block.get("currency"),
                        "Write the currency's three letters, such as USD or EUR.",
                        text -> text.matches("[A-Za-z]{3}") ? text.toUpperCase(Locale.ROOT) : null),
                Prices.NONE.currency());
        Map<String, BodyPrice.Tokens> models = new HashMap<>(file(block.get("file"), currency));
        MapSplitter.blocks(block.get("models"), SettingsSchema.TokensBlock.class, Map.of())
                .forEach((name, model) -> {
                    if (name.contains(Prices.OTHERS) && !name.equals(Prices.OTHERS)) {
                        model.reject("Name each model in full. Only \"*\" alone stands for others.");
                    }
                    models.put(CaseFolding.fold(name), model(model));
                });
        return new Prices(currency, models);
    }

    private static Map<String, BodyPrice.Tokens> file(ConfigNode node, String currency) {
        Path path = ValueParsers.parse(node, "Write a file's path, such as /etc/gateway/model_prices.json.", Path::of);
        if (path == null) {
            return Map.of();
        }
        if (!currency.equals(PriceFile.CURRENCY)) {
            node.reject(
                    "This file's prices are in dollars. Set headgate.prices.currency to USD, or list yours under models.");
        }
        try {
            return PriceFile.read(path);
        } catch (IllegalArgumentException unusable) {
            node.reject(String.valueOf(unusable.getMessage()));
            return Map.of();
        }
    }

    private static BodyPrice.Tokens model(ConfigNode node) {
        ConfigNode.Block block = node.block(SettingsSchema.TokensBlock.class);
        for (String required : List.of("input", "output")) {
            if (!block.get(required).isSet()) {
                block.get(required)
                        .reject(
                                "A model needs both prices, for a million tokens, as in {input: 2.50, output: 10}. Write 0 for none.");
            }
        }
        BigDecimal input = price(block.get("input"), BigDecimal.ZERO);
        return BodyPrice.Tokens.of(
                input,
                price(block.get("cached-input"), input),
                price(block.get("cache-write"), input),
                price(block.get("output"), BigDecimal.ZERO));
    }

    /** Of one token. */
    private static BigDecimal price(ConfigNode node, BigDecimal otherwise) {
        BigDecimal price = ValueParsers.parse(
                node,
                "Write the price of a million tokens, such as 2.50, with no separators and no currency.",
                text -> {
                    BigDecimal number = ValueParsers.number(text);
                    return number.signum() >= 0 && number.compareTo(DEAREST) <= 0 ? number : null;
                });
        return price == null
                ? otherwise
                : price.scaleByPowerOfTen(-DIGITS_OF_A_MILLION).stripTrailingZeros();
    }
}
