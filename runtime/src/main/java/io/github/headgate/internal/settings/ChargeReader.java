package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.HttpValueParsers;
import io.github.headgate.internal.binding.ValueParsers;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the {@code charge} of a rate limit or a quota. */
final class ChargeReader {

    private static final double HEAVIEST = 1e6;
    private static final double LIGHTEST = 1e-6;
    private static final Map<String, BodyPrice.Tokens> NAMED_WEIGHTS = Map.of(
            "total",
            BodyPrice.Tokens.TOTAL,
            "input",
            BodyPrice.Tokens.weights(1, 1, 1, 0),
            "output",
            BodyPrice.Tokens.weights(0, 0, 0, 1));

    private ChargeReader() {}

    /** {@code owner} is the block that has the charge. */
    static @Nullable Charge read(ConfigNode.Block owner, Prices prices) {
        ConfigNode node = owner.get("charge");
        ConfigNode.Block block = node.block(SettingsSchema.ChargeBlock.class);
        Set<Integer> statuses = HttpValueParsers.statuses(block.get("statuses"));
        String costHeader = HttpValueParsers.headerName(block.get("cost-header"));
        String costField = ValueParsers.parse(
                block.get("cost-field"),
                "Write the names that lead to a number in the response, joined by dots, such as usage.credits.",
                text -> HttpValueParsers.isFieldPath(text) ? text : null);
        BodyPrice.Tokens tokens = tokens(block.get("tokens"));
        boolean money = ValueParsers.flag(block.get("money"), false);
        BodyPrice price = costField != null
                ? new BodyPrice.Field(costField, money ? prices.currency() : null)
                : money ? new BodyPrice.Money(prices.currency()) : tokens;
        if (Stream.of(costHeader, costField, tokens).filter(Objects::nonNull).count() > 1) {
            node.reject(
                    "A charge has one source for its amount. Keep one of tokens, cost-field and cost-header, or write a rule for each.");
        } else if (money && (tokens != null || costHeader != null)) {
            block.get("money")
                    .reject("Money comes from headgate.prices or from a cost-field. Remove "
                            + (tokens != null ? "tokens" : "cost-header") + ", or write a rule for each.");
        } else if (price instanceof BodyPrice.Money && owner.get("cost").isSet()) {
            owner.get("cost").reject("The model's price is the cost. Remove this.");
        } else if (price instanceof BodyPrice.Money && prices.isEmpty()) {
            block.get("money").reject("No model has a price. Set headgate.prices.models or headgate.prices.file.");
        } else if (tokens != null && ValueParsers.wholeNumber(owner.get("cost"), 1, Long.MAX_VALUE, 1) != 1) {
            owner.get("cost")
                    .reject(
                            "The tokens are the cost. Remove this, or weigh them, as in tokens: {input: 1, output: 4}.");
        }
        return statuses.isEmpty() && costHeader == null && price == null
                ? null
                : new Charge(statuses, costHeader, price);
    }

    private static BodyPrice.@Nullable Tokens tokens(ConfigNode node) {
        if (node.entries().stream().allMatch(entry -> entry.path().isEmpty())) {
            String fix = "Write total, input or output, or weights such as {input: 1, cached-input: 0.1, output: 4}.";
            if (!node.entries().isEmpty() && !node.hasValue()) {
                node.reject(fix);
            }
            return ValueParsers.parse(node, fix, text -> NAMED_WEIGHTS.get(text.toLowerCase(Locale.ROOT)));
        }
        ConfigNode.Block block = node.block(SettingsSchema.TokensBlock.class);
        double input = weight(block.get("input"), 1);
        BodyPrice.Tokens weights = BodyPrice.Tokens.weights(
                input,
                weight(block.get("cached-input"), input),
                weight(block.get("cache-write"), input),
                weight(block.get("output"), 1));
        if (weights.equals(BodyPrice.Tokens.weights(0, 0, 0, 0))) {
            node.reject("With these weights nothing is ever charged. Raise one above 0.");
        }
        return weights;
    }

    private static double weight(ConfigNode node, double otherwise) {
        return ValueParsers.decimal(
                node,
                weight -> weight == 0 || (weight >= LIGHTEST && weight <= HEAVIEST),
                "that is 0, or from 0.000001 to a million",
                otherwise);
    }
}
