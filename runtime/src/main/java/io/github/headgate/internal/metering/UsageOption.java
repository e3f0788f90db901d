package io.github.headgate.internal.metering;

import io.github.headgate.internal.json.FieldTree;
import io.github.headgate.internal.json.JsonScanner;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the edit that makes a streaming chat request ask for its usage. Every other byte stays as the client wrote it. */
public final class UsageOption implements JsonScanner.Listener {

    private static final int LONGEST_MODEL = 200;
    private static final String ASK = "\"include_usage\":true";

    /** Puts {@code text} in place of {@code length} bytes. */
    public record Edit(int offset, int length, String text, String model) {}

    private enum Field {
        MODEL,
        STREAM,
        OPTIONS,
        INCLUDE_USAGE
    }

    private static final FieldTree<Field> FIELDS = new FieldTree<Field>()
            .with(Field.MODEL, "model")
            .with(Field.STREAM, "stream")
            .with(Field.OPTIONS, "stream_options")
            .with(Field.INCLUDE_USAGE, "stream_options.include_usage");

    private final JsonScanner scanner = new JsonScanner(this);
    private final FieldTree.Position<Field> position = new FieldTree.Position<>(FIELDS);
    private final StringBuilder model = new StringBuilder();

    private boolean streams;
    private boolean hasOptions;
    private boolean hasOption;
    private boolean optionsAreEmpty;
    private int offset;
    private int length;
    private @Nullable String text;

    private UsageOption() {}

    /** Null unless the body is a request for a stream that has not asked. */
    public static @Nullable Edit editOf(List<byte[]> chunks) {
        UsageOption option = new UsageOption();
        chunks.forEach(chunk -> option.scanner.feed(chunk, 0, chunk.length));
        return option.streams && option.text != null && option.scanner.isBetweenValues()
                ? new Edit(option.offset, option.length, option.text, option.model.toString())
                : null;
    }

    private void replace(int bytes, String with) {
        offset = (int) scanner.tokenStart();
        length = bytes;
        text = with;
    }

    @Override
    public void open(boolean array) {
        optionsAreEmpty = position.meaning() == Field.OPTIONS;
        position.open(array);
    }

    @Override
    public void close() {
        position.close();
        if (position.meaning() == Field.OPTIONS && !hasOption) {
            replace(0, optionsAreEmpty ? ASK : "," + ASK);
        } else if (position.depth() == 0 && !hasOptions) {
            replace(0, ",\"stream_options\":{" + ASK + "}");
        }
        optionsAreEmpty = false;
    }

    @Override
    public void name(byte[] bytes, int from, int to) {
        position.name(bytes, from, to);
        hasOptions |= position.meaning() == Field.OPTIONS;
        hasOption |= position.meaning() == Field.INCLUDE_USAGE;
        optionsAreEmpty = false;
    }

    @Override
    public void beginString() {}

    @Override
    public void text(byte[] bytes, int from, int to) {
        if (position.meaning() == Field.MODEL) {
            model.append(new String(
                    bytes, from, Math.min(to - from, LONGEST_MODEL - model.length()), StandardCharsets.ISO_8859_1));
        }
    }

    @Override
    public void endString() {}

    @Override
    public void literal(byte[] bytes, int from, int to) {
        Field field = position.meaning();
        boolean isTrue = bytes[from] == 't';
        streams |= field == Field.STREAM && isTrue;
        if (field == Field.OPTIONS) {
            replace(to - from, "{" + ASK + "}");
        } else if (field == Field.INCLUDE_USAGE && !isTrue) {
            replace(to - from, "true");
        }
    }
}
