package io.github.headgate.internal.metering;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.internal.body.TextSize;
import io.github.headgate.internal.json.FieldTree;
import io.github.headgate.internal.json.JsonScanner;
import java.nio.charset.StandardCharsets;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Follows the JSON events of one response, and keeps the latest usage that they report. It knows the formats of OpenAI's chat and
 * Responses APIs, Anthropic, Gemini and Ollama by the paths of their fields. An array at the top, as Gemini sends, is a list of events.
 */
final class ReportedUsage implements JsonScanner.Listener {

    /** No real count is larger, and sums of these stay exact. */
    private static final double LARGEST = 1e15;

    private static final int LONGEST_NUMBER = 40;
    private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?([eE][-+]?\\d{1,3})?");

    private enum Field {
        /** All of the input. */
        PROMPT,
        /** All of it, except at Anthropic, where the next two are apart from it. */
        INPUT,
        CACHE_WRITTEN,
        CACHE_READ,
        TOOL_INPUT,
        /** A part of the input. */
        CACHED,
        OUTPUT,
        THOUGHTS,
        /** Ollama's output. Beside it, no count of the input means none. */
        EVALUATED,
        /** New text in the Responses API, whose other events repeat it. */
        DELTA,
        ERROR;

        boolean countsInput() {
            return compareTo(CACHED) <= 0;
        }

        boolean isCount() {
            return compareTo(EVALUATED) <= 0;
        }
    }

    private static final FieldTree<Field> FIELDS = new FieldTree<Field>()
            .with(Field.PROMPT, "usage.prompt_tokens", "usageMetadata.promptTokenCount", "prompt_eval_count")
            .with(Field.INPUT, inUsage("input_tokens"))
            .with(Field.CACHE_WRITTEN, inUsage("cache_creation_input_tokens"))
            .with(Field.CACHE_READ, inUsage("cache_read_input_tokens"))
            .with(Field.TOOL_INPUT, "usageMetadata.toolUsePromptTokenCount")
            .with(Field.CACHED, inUsage("input_tokens_details.cached_tokens"))
            .with(Field.CACHED, "usage.prompt_tokens_details.cached_tokens", "usageMetadata.cachedContentTokenCount")
            .with(Field.OUTPUT, inUsage("output_tokens"))
            .with(Field.OUTPUT, "usage.completion_tokens", "usageMetadata.candidatesTokenCount")
            .with(Field.THOUGHTS, "usageMetadata.thoughtsTokenCount")
            .with(Field.EVALUATED, "eval_count")
            .with(Field.DELTA, "delta")
            .with(Field.ERROR, "error", "response.error");

    /** Generated text stands under these names, at any depth. Padding and signatures do not. */
    private static final FieldTree<Boolean> TEXT_NAMES = new FieldTree<Boolean>()
            .with(
                    true,
                    "content",
                    "text",
                    "response",
                    "thinking",
                    "reasoning",
                    "reasoning_content",
                    "refusal",
                    "arguments",
                    "partial_json");

    private final FieldTree.Position<Field> position = new FieldTree.Position<>(FIELDS);
    private final FieldTree.Position<String> costPosition;
    private final Map<Field, Long> counts = new EnumMap<>(Field.class);
    private final Map<Field, Long> countsOfEvent = new EnumMap<>(Field.class);
    private final Map<String, Double> costs = new HashMap<>();
    private final StringBuilder quotedCost = new StringBuilder();

    /** The text since the last report of the output, and the events that it came in, each of which is at least a token. */
    private final TextSize text = new TextSize();

    private long eventsWithText;

    /** That of the event being read, or else of the last one. */
    private final TextSize textOfEvent = new TextSize();

    private boolean eventHasText;

    private boolean underTextName;
    private boolean inText;
    private boolean onlyDeltas;
    private boolean inList;
    private boolean reportsError;

    ReportedUsage(Set<String> costFields) {
        FieldTree<String> wanted = new FieldTree<>();
        costFields.forEach(path -> wanted.with(path, path));
        costPosition = new FieldTree.Position<>(wanted);
    }

    private static String[] inUsage(String path) {
        return new String[] {"usage." + path, "message.usage." + path, "response.usage." + path};
    }

    @Override
    public void open(boolean array) {
        reportsError |= position.meaning() == Field.ERROR;
        if (array && position.depth() == 0 && !inList) {
            inList = true;
        } else {
            position.open(array);
            costPosition.open(array);
        }
    }

    @Override
    public void close() {
        underTextName = false;
        if (position.depth() == 0) {
            inList = false;
            return;
        }
        position.close();
        costPosition.close();
        if (position.depth() == 0) {
            endEvent();
        }
    }

    @Override
    public void name(byte[] bytes, int from, int to) {
        position.name(bytes, from, to);
        costPosition.name(bytes, from, to);
        underTextName = TEXT_NAMES.child(bytes, from, to) != null;
    }

    @Override
    public void beginString() {
        boolean delta = position.meaning() == Field.DELTA;
        reportsError |= position.meaning() == Field.ERROR;
        onlyDeltas |= delta;
        inText = onlyDeltas ? delta : underTextName;
        quotedCost.setLength(0);
    }

    @Override
    public void text(byte[] bytes, int from, int to) {
        if (inText && to > from) {
            if (!eventHasText) {
                textOfEvent.clear();
            }
            textOfEvent.add(bytes, from, to);
            eventHasText = true;
        }
        if (costPosition.meaning() != null && quotedCost.length() <= LONGEST_NUMBER) {
            quotedCost.append(new String(bytes, from, to - from, StandardCharsets.US_ASCII));
        }
    }

    @Override
    public void endString() {
        String cost = costPosition.meaning();
        if (cost != null) {
            number(quotedCost.toString()).ifPresent(value -> costs.put(cost, value));
        }
    }

    @Override
    public void literal(byte[] bytes, int from, int to) {
        Field field = position.meaning();
        String cost = costPosition.meaning();
        if (field != null || cost != null) {
            number(new String(bytes, from, to - from, StandardCharsets.US_ASCII))
                    .ifPresent(value -> {
                        if (field != null && field.isCount()) {
                            countsOfEvent.put(field, (long) value);
                        }
                        if (cost != null) {
                            costs.put(cost, value);
                        }
                    });
        }
    }

    private static OptionalDouble number(String literal) {
        return literal.length() <= LONGEST_NUMBER && NUMBER.matcher(literal).matches()
                ? OptionalDouble.of(Math.min(LARGEST, Double.parseDouble(literal)))
                : OptionalDouble.empty();
    }

    /** Also for an event that is malformed or cut off. What it said up to there counts. */
    void endEvent() {

        if (eventHasText) {
            countTextOfEvent();
        }
        eventHasText = false;
        if (!countsOfEvent.isEmpty()) {
            takeCounts(true);
            if (takeCounts(false)) {
                text.clear();
                eventsWithText = 0;
            }
            countsOfEvent.clear();
        }
    }

    /** Counts the text of the last event that had any. */
    private void countTextOfEvent() {
        eventsWithText++;
        text.add(textOfEvent);
    }

    /** After the scanner has been reset. */
    void abandonEvent() {
        endEvent();
        position.reset();
        costPosition.reset();
        inList = false;
        underTextName = false;
    }

    /** Counts are cumulative. Some servers send zeros for a side that they do not know yet, or have reported before. */
    private boolean takeCounts(boolean ofInput) {
        Map<Field, Long> side = new EnumMap<>(countsOfEvent);
        side.keySet().removeIf(field -> field.countsInput() != ofInput);
        boolean reported = side.values().stream().anyMatch(count -> count > 0);
        if (reported) {
            counts.putAll(side);
        }
        return reported;
    }

    private long count(Field field) {
        return counts.getOrDefault(field, 0L);
    }

    boolean reportsError() {
        return reportsError;
    }

    BodyReceipt receipt(BodyReceipt.Result result, int status) {
        long input = count(Field.TOOL_INPUT)
                + (count(Field.PROMPT) > 0
                        ? count(Field.PROMPT)
                        : count(Field.INPUT) + count(Field.CACHE_WRITTEN) + count(Field.CACHE_READ));
        long cached = Math.min(input, Math.max(count(Field.CACHED), count(Field.CACHE_READ)));
        long output = count(Field.OUTPUT) + count(Field.THOUGHTS) + count(Field.EVALUATED);
        // The text of an error is no output.
        long unreported = status >= 400 ? 0 : Math.max(eventsWithText, text.tokens());
        return new BodyReceipt(
                result,
                status,
                input > 0 || count(Field.EVALUATED) > 0 ? input : BodyReceipt.UNREPORTED,
                cached,
                output,
                unreported,
                Map.copyOf(costs));
    }
}
