package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.internal.binding.ValueParsers;
import io.github.headgate.internal.json.JsonScanner;
import io.github.headgate.internal.text.CaseFolding;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads LiteLLM's {@code model_prices_and_context_window.json}: an object of models, each with its dollars for one token. */
final class PriceFile implements JsonScanner.Listener {
    static final String CURRENCY = "USD";

    private static final int LARGEST = 32 << 20;
    private static final int LONGEST_PRICE = 64;
    private static final int MOST_TIERS = 16;
    private static final String EXAMPLE = "sample_spec";

    private static final String INPUT = "input_cost_per_token";
    private static final String OUTPUT = "output_cost_per_token";
    private static final String CACHED = "cache_read_input_token_cost";
    private static final String WRITTEN = "cache_creation_input_token_cost";
    private static final String REASONING = "output_cost_per_reasoning_token";

    private static final Pattern FIELD = Pattern.compile(
            "(" + String.join("|", INPUT, OUTPUT, CACHED, WRITTEN, REASONING) + ")(?:_above_(\\d{1,6})k_tokens)?");

    private final Map<String, BodyPrice.Tokens> models = new HashMap<>();

    /** Those of the model at hand, by the length of prompt above which they hold. */
    private final TreeMap<Long, Map<String, BigDecimal>> prices = new TreeMap<>();

    private final StringBuilder quoted = new StringBuilder();
    private int depth;
    private String model = "";

    /** Null unless a price comes next. */
    private @Nullable Matcher field;

    private PriceFile() {}

    /** Throws an {@link IllegalArgumentException} that says what is wrong. */
    static Map<String, BodyPrice.Tokens> read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] json = in.readNBytes(LARGEST + 1);
            Assert.isTrue(json.length <= LARGEST, "This file is over 32 MB. Give one that has only prices.");
            return parse(json);
        } catch (NoSuchFileException missing) {
            throw new IllegalArgumentException(
                    "There is no file " + file.toAbsolutePath() + ". Correct the path.", missing);
        } catch (IOException unreadable) {
            throw new IllegalArgumentException("The file cannot be read: " + unreadable, unreadable);
        }
    }

    static Map<String, BodyPrice.Tokens> parse(byte[] json) {
        PriceFile file = new PriceFile();
        JsonScanner scanner = new JsonScanner(file);
        int byteOrderMark = json.length > 2 && json[0] == (byte) 0xef ? 3 : 0;
        int end = scanner.feed(json, byteOrderMark, json.length);
        if (!scanner.isBetweenValues()) {
            long line =
                    1 + IntStream.range(0, end - 1).filter(i -> json[i] == '\n').count();
            throw new IllegalArgumentException("This file is not JSON in UTF-8, or is cut off, at line " + line
                    + ". Correct it, or fetch it again.");
        }
        Assert.isTrue(
                !file.models.isEmpty(),
                "No model in this file has " + INPUT + " or " + OUTPUT + ". Give a file in LiteLLM's format.");
        file.addPlainNames();
        return file.models;
    }

    /** Clients ask for {@code mistral-large}, which the file calls {@code mistral/mistral-large}. All providers must agree. */
    private void addPlainNames() {
        Map<String, Set<BodyPrice.Tokens>> offers = new HashMap<>();
        models.forEach(
                (name, price) -> offers.computeIfAbsent(name.substring(name.indexOf('/') + 1), first -> new HashSet<>())
                        .add(price));
        offers.forEach((name, all) -> {
            if (all.size() == 1 && !name.equals(Prices.OTHERS)) {
                models.putIfAbsent(name, all.iterator().next());
            }
        });
    }

    @Override
    public void open(boolean array) {
        if (field != null) {
            throw notAPrice();
        }
        depth++;
    }

    @Override
    public void close() {
        if (--depth == 1) {
            Map<String, BigDecimal> plain = prices.getOrDefault(0L, Map.of());
            if (plain.containsKey(INPUT) || plain.containsKey(OUTPUT)) {
                models.putIfAbsent(model, above(0, Map.of()));
            }
            prices.clear();
        }
    }

    /** A price that is not stated for long prompts stays as it is for shorter ones. */
    private BodyPrice.Tokens above(long tokens, Map<String, BigDecimal> shorter) {
        Map<String, BigDecimal> own = new HashMap<>(shorter);
        own.putAll(prices.getOrDefault(tokens, Map.of()));
        BigDecimal input = own.getOrDefault(INPUT, BigDecimal.ZERO);
        BigDecimal output = own.getOrDefault(OUTPUT, BigDecimal.ZERO);
        Long next = prices.higherKey(tokens);
        return new BodyPrice.Tokens(
                input,
                own.getOrDefault(CACHED, input),
                own.getOrDefault(WRITTEN, input),
                output,
                own.getOrDefault(REASONING, output),
                next == null ? Long.MAX_VALUE : next,
                next == null ? null : above(next, own));
    }

    @Override
    public void name(byte[] bytes, int from, int to) {
        String name = CaseFolding.fold(new String(bytes, from, to - from, StandardCharsets.UTF_8));
        model = depth == 1 ? name : model;
        Matcher matcher = FIELD.matcher(name);
        field = depth == 2 && !model.equals(EXAMPLE) && matcher.matches() ? matcher : null;
    }

    @Override
    public void beginString() {
        quoted.setLength(0);
    }

    @Override
    public void text(byte[] bytes, int from, int to) {
        if (field != null && quoted.length() < LONGEST_PRICE) {
            quoted.append(new String(bytes, from, to - from, StandardCharsets.UTF_8));
        }
    }

    @Override
    public void endString() {
        onValue(quoted.toString().strip());
    }

    @Override
    public void literal(byte[] bytes, int from, int to) {
        onValue(new String(bytes, from, to - from, StandardCharsets.US_ASCII));
    }

    private void onValue(String text) {
        if (field != null && !text.equals("null")) {
            BigDecimal price = ValueParsers.attempt(text, ValueParsers::number);
            if (price == null
                    || price.signum() < 0
                    || price.compareTo(BigDecimal.TEN) > 0
                    || prices.size() > MOST_TIERS) {
                throw notAPrice();
            }
            long above = field.group(2) == null ? 0 : 1000 * Long.parseLong(field.group(2));
            prices.computeIfAbsent(above, first -> new HashMap<>()).put(field.group(1), price.stripTrailingZeros());
        }
        field = null;
    }

    private IllegalArgumentException notAPrice() {
        return new IllegalArgumentException(
                "In this file, " + Objects.requireNonNull(field).group() + " of '" + KeyHasher.printable(model)
                        + "' is no price. Write the dollars for one token, such as 2.5e-06.");
    }
}
