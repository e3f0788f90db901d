package io.github.headgate.internal.metering;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.policy.TokenCounts;
import io.github.headgate.internal.body.TextSize;
import io.github.headgate.internal.json.FieldTree;
import io.github.headgate.internal.json.JsonScanner;
import io.github.headgate.internal.text.CaseFolding;
import java.nio.charset.StandardCharsets;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows the JSON events of one response, and keeps the latest usage that they report, by the paths of {@link UsageField}. An
 * array at the top, as Gemini sends, is a list of events.
 */
final class ReportedUsage implements JsonScanner.Listener {

    /** No real count is larger, and sums of these stay exact. */
    private static final double LARGEST = 1e15;

    private static final int LONGEST_NUMBER = 40;
    private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?([eE][-+]?\\d{1,3})?");

    private static final int LONGEST_WORD = 256;
    private static final Set<String> RUNNING = Set.of("queued", "in_progress", "cancelling");

    /** What stands under a name, at any depth. */
    private enum Content {
        /** Generated text. Padding and signatures are none. */
        TEXT,
        FINISH_REASON
    }

    private static final FieldTree<Content> NAMES = new FieldTree<Content>()
            .with(
                    Content.TEXT,
                    "content",
                    "text",
                    "response",
                    "thinking",
                    "reasoning",
                    "reasoning_content",
                    "refusal",
                    "arguments",
                    "partial_json")
            .with(Content.FINISH_REASON, "finish_reason");

    private final FieldTree.Position<UsageField> position = new FieldTree.Position<>(UsageField.PATHS);
    private final FieldTree.Position<String> costPosition;
    private final Map<UsageField, Long> counts = new EnumMap<>(UsageField.class);
    private final Map<UsageField, Long> countsOfEvent = new EnumMap<>(UsageField.class);
    private final Map<String, Double> costs = new HashMap<>();
    private final StringBuilder quoted = new StringBuilder();

    /** The text since the last report of the output, and the events that it came in, each of which is at least a token. */
    private final TextSize text = new TextSize();

    private long eventsWithText;

    /** That of the event being read, or else of the last one. */
    private final TextSize textOfEvent = new TextSize();

    private boolean eventHasText;

    private @Nullable Content underName;
    private boolean inText;
    private boolean onlyDeltas;
    private boolean inList;
    private boolean reportsError;
    private boolean sawPlainEvent;
    private boolean sawEncodedEvent;

    /** Whether the string at hand is wanted whole, in {@link #quoted}. */
    private boolean quoting;

    private boolean eventEndsText;
    private boolean textHasEnded;
    private @Nullable String model;
    private @Nullable String id;
    private @Nullable String jobStatus;
    private boolean background;

    /** The depth of the open list of rounds, or 0. {@link #position} is not told of it, and so finds the fields of each. */
    private int roundsDepth;

    ReportedUsage(Set<String> costFields) {
        FieldTree<String> wanted = new FieldTree<>();
        costFields.forEach(path -> wanted.with(path, path));
        costPosition = new FieldTree.Position<>(wanted);
    }

    @Override
    public void open(boolean array) {
        reportsError |= position.meaning() == UsageField.ERROR;
        if (array && position.depth() == 0 && !inList) {
            inList = true;
        } else if (array && position.meaning() == UsageField.ROUNDS && roundsDepth == 0) {
            roundsDepth = position.depth();
            costPosition.open(true);
        } else {
            position.open(array);
            costPosition.open(array);
        }
    }

    @Override
    public void close() {
        underName = null;
        if (position.depth() == 0) {
            inList = false;
            return;
        }
        costPosition.close();
        if (position.depth() == roundsDepth) {
            roundsDepth = 0;
            return;
        }
        position.close();
        if (position.depth() == 0) {
            sawPlainEvent = true;
            endEvent();
        }
    }

    @Override
    public void name(byte[] bytes, int from, int to) {
        position.name(bytes, from, to);
        costPosition.name(bytes, from, to);
        underName = NAMES.meaningOf(bytes, from, to);
    }

    @Override
    public void beginString() {
        boolean delta = position.meaning() == UsageField.DELTA;
        reportsError |= position.meaning() == UsageField.ERROR;
        sawEncodedEvent |= position.meaning() == UsageField.ENCODED;
        onlyDeltas |= delta;
        inText = onlyDeltas ? delta : underName == Content.TEXT;
        UsageField field = position.meaning();
        quoting = costPosition.meaning() != null
                || field == UsageField.TYPE
                || field == UsageField.STATUS
                || (field == UsageField.MODEL && model == null)
                || (field == UsageField.ID && id == null);
        quoted.setLength(0);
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
        eventEndsText |= underName == Content.FINISH_REASON && to > from;
        for (int i = from; quoting && i < to && quoted.length() < LONGEST_WORD; i++) {
            quoted.append((char) (bytes[i] & 0xff));
        }
    }

    @Override
    public void endString() {
        if (!quoting || quoted.isEmpty()) {
            return;
        }
        String word = quoted.toString();
        UsageField field = position.meaning();
        if (field == UsageField.TYPE) {
            reportsError |= word.equals("error");
            eventEndsText |= word.endsWith(".done") || word.equals("content_block_stop");
        }
        model = field == UsageField.MODEL ? CaseFolding.fold(word) : model;
        id = field == UsageField.ID ? word : id;
        jobStatus = field == UsageField.STATUS ? word : jobStatus;
        String cost = costPosition.meaning();
        if (cost != null) {
            number(word).ifPresent(value -> costs.put(cost, value));
        }
    }

    @Override
    public void literal(byte[] bytes, int from, int to) {
        UsageField field = position.meaning();
        String cost = costPosition.meaning();
        background |= field == UsageField.BACKGROUND && bytes[from] == 't';
        if ((field != null && field.side != UsageField.Side.NONE) || cost != null) {
            number(new String(bytes, from, to - from, StandardCharsets.US_ASCII))
                    .ifPresent(value -> {
                        if (field != null && field.side != UsageField.Side.NONE) {
                            countsOfEvent.merge(field, (long) value, field.isSummed() ? ReportedUsage::sum : Math::max);
                        }
                        if (cost != null) {
                            costs.put(cost, value);
                        }
                    });
        }
    }

    private static long sum(long one, long other) {
        return Math.min((long) LARGEST, one + other);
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
        textHasEnded = eventEndsText || (textHasEnded && !eventHasText);
        eventEndsText = false;
        eventHasText = false;
        if (!countsOfEvent.isEmpty()) {
            takeCounts(UsageField.Side.INPUT);
            boolean hasOutput = takeCounts(UsageField.Side.OUTPUT);
            if (takeCounts(UsageField.Side.BOTH) || hasOutput) {
                text.clear();
                eventsWithText = 0;
                textHasEnded = false;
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
        roundsDepth = 0;
        inList = false;
        underName = null;
    }

    /** Counts are cumulative. Some servers send zeros for a side that they do not know yet, or have reported before. */
    private boolean takeCounts(UsageField.Side wanted) {
        Map<UsageField, Long> side = new EnumMap<>(countsOfEvent);
        side.keySet().removeIf(field -> field.side != wanted);
        boolean reported = side.values().stream().anyMatch(count -> count > 0);
        if (reported) {
            counts.putAll(side);
        }
        return reported;
    }

    private long count(UsageField field) {
        return counts.getOrDefault(field, 0L);
    }

    /** Whether the model has said that it is done, and only its usage is still to come. */
    boolean awaitsUsage() {
        return textHasEnded && (eventsWithText > 0 || counts.isEmpty());
    }

    boolean reportsError() {
        return reportsError;
    }

    /** Whether there was JSON, with nothing hidden in it. */
    boolean isLegible() {
        return sawPlainEvent && !sawEncodedEvent;
    }

    /** @param whole whether the response has come to its end */
    BodyReceipt receipt(BodyReceipt.Result result, int status, boolean whole) {
        long prompt = count(UsageField.PROMPT) > 0
                ? count(UsageField.PROMPT)
                : count(UsageField.INPUT) + count(UsageField.CACHE_WRITTEN) + count(UsageField.CACHE_READ);
        long input = Math.max(
                prompt + count(UsageField.TOOL_INPUT),
                count(UsageField.ROUND_INPUT)
                        + count(UsageField.ROUND_CACHE_READ)
                        + count(UsageField.ROUND_CACHE_WRITTEN));
        long output = Math.max(
                count(UsageField.OUTPUT) + count(UsageField.THOUGHTS) + count(UsageField.EVALUATED),
                count(UsageField.ROUND_OUTPUT));
        // What only the total has is hidden reasoning, or else the input of a model with no output, such as a reranker.
        long rest = Math.max(0, count(UsageField.TOTAL) - input - output);
        long reasoning = Math.max(count(UsageField.REASONING), count(UsageField.THOUGHTS) + (input > 0 ? rest : 0));
        output += input > 0 ? rest : 0;
        input = input > 0 ? input : rest;
        long cached = Math.max(
                count(UsageField.CACHED), Math.max(count(UsageField.CACHE_READ), count(UsageField.ROUND_CACHE_READ)));
        // The text of an error is no output.
        long unreported = status >= 400 ? 0 : Math.max(eventsWithText, text.tokens());
        boolean onlyCounts = count(UsageField.COUNTED) > 0 && output + unreported == 0;
        cached = Math.min(input, cached);
        long written = Math.max(
                count(UsageField.WRITTEN),
                Math.max(count(UsageField.CACHE_WRITTEN), count(UsageField.ROUND_CACHE_WRITTEN)));
        TokenCounts tokens = new TokenCounts(
                input > 0 || count(UsageField.EVALUATED) > 0 || onlyCounts ? input : BodyReceipt.UNREPORTED,
                cached,
                Math.min(input - cached, written),
                output,
                Math.min(output, reasoning));
        return new BodyReceipt(
                result,
                status,
                tokens,
                unreported,
                Map.copyOf(costs),
                model,
                status < 300 ? job(whole, input > 0) : null);
    }

    /** A stream that is left ends its work, unless that is in the background. A result that is cut off may lack its usage. */
    private BodyReceipt.@Nullable Job job(boolean whole, boolean hasUsage) {
        if (id == null || jobStatus == null) {
            return null;
        }
        boolean running = RUNNING.contains(jobStatus);
        return whole || (running ? background : hasUsage) ? new BodyReceipt.Job(id, running) : null;
    }
}
