package io.github.headgate.core.internal.policy;

import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a token costs in each model. Immutable. */
public final class Prices {
    /** Stands for all models that are not listed. */
    public static final String OTHERS = "*";

    public static final Prices NONE = new Prices("USD", Map.of());

    private final String currency;
    private final SortedMap<String, BodyPrice.Tokens> byModel;
    private final BodyPrice.Tokens dearest;

    /** @param byModel by the names that the {@code model} selector gives */
    public Prices(String currency, Map<String, BodyPrice.Tokens> byModel) {
        this.currency = currency;
        this.byModel = new TreeMap<>(byModel);
        this.dearest = this.byModel.values().stream()
                .max(Comparator.comparing(price -> price.input().add(price.output())))
                .orElse(BodyPrice.Tokens.weights(0, 0, 0, 0));
    }

    public String currency() {
        return currency;
    }

    public boolean isEmpty() {
        return byModel.isEmpty();
    }

    /** Whether it has a price under its own name. */
    public boolean lists(String model) {
        return !model.equals(OTHERS) && byModel.containsKey(model);
    }

    public boolean covers(String model) {
        return byModel.containsKey(model) || byModel.containsKey(OTHERS);
    }

    /** A model that is not known, or not covered, is taken for the dearest, so that it is never free. */
    public BodyPrice.Tokens of(@Nullable String model) {
        return byModel.getOrDefault(Objects.requireNonNullElse(model, OTHERS), byModel.getOrDefault(OTHERS, dearest));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Prices that && currency.equals(that.currency) && byModel.equals(that.byModel);
    }

    @Override
    public int hashCode() {
        return byModel.hashCode();
    }

    /** Short, since a file has thousands, but another for other prices. */
    @Override
    public String toString() {
        return byModel.size() + " in " + currency + ", digest "
                + Sha256.hex(byModel.toString()).substring(0, 8);
    }
}
