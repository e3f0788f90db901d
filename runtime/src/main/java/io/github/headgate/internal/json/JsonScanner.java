package io.github.headgate.internal.json;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Splits a sequence of JSON values into tokens as its bytes arrive, however they are cut.
 *
 * <p>Jackson's non-blocking parser collects each string before it reports it, and one string can be a whole image. This passes
 * strings on in pieces, so its memory is bounded whatever it reads. It leaves numbers, {@code true}, {@code false} and {@code null}
 * for the listener to check.
 */
public final class JsonScanner {

    public static final int DEEPEST = 256;

    /** Of a field's name, or of a number. */
    public static final int LONGEST_TOKEN = 8192;

    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    /** The bytes that end a run of plain text in a string. */
    private static final boolean[] ENDS_TEXT = new boolean[256];

    static {
        Arrays.fill(ENDS_TEXT, 0, ' ', true);
        ENDS_TEXT['"'] = true;
        ENDS_TEXT['\\'] = true;
    }

    /** All text is UTF-8 with its escapes resolved, and the arrays are valid only during the call. */
    public interface Listener {

        void open(boolean array);

        void close();

        void name(byte[] bytes, int from, int to);

        void beginString();

        void text(byte[] bytes, int from, int to);

        void endString();

        void literal(byte[] bytes, int from, int to);
    }

    public enum Problem {
        MALFORMED,
        TOO_DEEP,
        TOKEN_TOO_LONG
    }

    private enum State {
        VALUE,
        VALUE_OR_END,
        NAME,
        NAME_OR_END,
        COLON,
        COMMA_OR_END,
        STRING,
        ESCAPE,
        UNICODE,
        LITERAL
    }

    private final Listener listener;
    private final boolean[] inArray = new boolean[DEEPEST + 1];
    private State state = State.VALUE;
    private @Nullable Problem problem;
    private int depth;

    /** Adding a position in the array being fed gives its offset among all bytes. */
    private long base;

    private long tokenStart;
    private boolean inName;
    private byte[] token = new byte[64];
    private int length;
    private int hexDigits;
    private int codeUnit;
    private char highSurrogate;

    public JsonScanner(Listener listener) {
        this.listener = listener;
    }

    /** Gives {@code to}, or after a {@link #problem} the position at which it stopped. */
    public int feed(byte[] bytes, int from, int to) {
        base -= from;
        int at = from;
        while (at < to && problem == null) {
            at = switch (state) {
                case STRING -> scanString(bytes, at, to);
                case LITERAL -> scanLiteral(bytes, at, to);
                case ESCAPE, UNICODE -> scanEscaped(bytes, at);
                default -> scanStructure(bytes, at, to);
            };
        }
        base += to;
        return at;
    }

    public @Nullable Problem problem() {
        return problem;
    }

    /** Where the token that the listener is hearing of began, among all the bytes that were fed. */
    public long tokenStart() {
        return tokenStart;
    }

    /** Whether no value is under way. */
    public boolean isBetweenValues() {
        return depth == 0 && state == State.VALUE && problem == null;
    }

    /** Drops an unfinished value or a problem. The listener is not told. */
    public void reset() {
        state = State.VALUE;
        problem = null;
        depth = 0;
        highSurrogate = 0;
    }

    public static boolean isSpace(byte b) {
        return b == ' ' || b == '\n' || b == '\r' || b == '\t';
    }

    private int scanStructure(byte[] bytes, int at, int to) {
        tokenStart = base + at;
        byte b = bytes[at];
        boolean wantsValue = state == State.VALUE || state == State.VALUE_OR_END;
        if (b == '"' && (wantsValue || state == State.NAME || state == State.NAME_OR_END)) {
            inName = !wantsValue;
            length = 0;
            state = State.STRING;
            if (wantsValue) {
                listener.beginString();
            }
            return scanString(bytes, at + 1, to);
        } else if (b == ',' && state == State.COMMA_OR_END) {
            state = inArray[depth] ? State.VALUE : State.NAME;
        } else if (b == ':' && state == State.COLON) {
            state = State.VALUE;
        } else if (wantsValue && isInLiteral(b)) {
            length = 0;
            state = State.LITERAL;
            return scanLiteral(bytes, at, to);
        } else if (wantsValue && (b == '{' || b == '[')) {
            open(b == '[');
        } else if (b == (inArray[depth] ? ']' : '}')
                && (state == State.COMMA_OR_END || state == State.NAME_OR_END || state == State.VALUE_OR_END)) {
            depth--;
            listener.close();
            endValue();
        } else if (!isSpace(b)) {
            problem = Problem.MALFORMED;
        }
        return at + 1;
    }

    private void open(boolean array) {
        if (depth == DEEPEST) {
            problem = Problem.TOO_DEEP;
            return;
        }
        inArray[++depth] = array;
        state = array ? State.VALUE_OR_END : State.NAME_OR_END;
        listener.open(array);
    }

    private void endValue() {
        state = depth == 0 ? State.VALUE : State.COMMA_OR_END;
    }

    private static boolean isInLiteral(byte b) {
        return (b >= '0' && b <= '9')
                || (b >= 'a' && b <= 'z')
                || (b >= 'A' && b <= 'Z')
                || b == '-'
                || b == '+'
                || b == '.';
    }

    private int scanLiteral(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && isInLiteral(bytes[at])) {
            at++;
        }
        if (length == 0 && at < to && at - from <= LONGEST_TOKEN) {
            listener.literal(bytes, from, at);
            endValue();
            return at;
        }
        collect(bytes, from, at);
        if (at < to && problem == null) {
            listener.literal(token, 0, length);
            endValue();
        }
        return at;
    }

    private int scanString(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && !ENDS_TEXT[bytes[at] & 0xff]) {
            at++;
        }
        // Most names lie whole in one chunk, and need no copy.
        if (inName && length == 0 && highSurrogate == 0 && at < to && bytes[at] == '"' && at - from <= LONGEST_TOKEN) {
            state = State.COLON;
            listener.name(bytes, from, at);
            return at + 1;
        }
        if (at > from || (at < to && bytes[at] != '\\')) {
            dropLoneSurrogate();
            emit(bytes, from, at);
        }
        if (at == to || problem != null) {
            return at;
        }
        if (bytes[at] == '\\') {
            state = State.ESCAPE;
        } else if (bytes[at] != '"') {
            problem = Problem.MALFORMED;
            return at;
        } else if (inName) {
            state = State.COLON;
            listener.name(token, 0, length);
        } else {
            listener.endString();
            endValue();
        }
        return at + 1;
    }

    private int scanEscaped(byte[] bytes, int at) {
        byte b = bytes[at];
        if (state == State.UNICODE && HexFormat.isHexDigit(b)) {
            codeUnit = codeUnit * 16 + HexFormat.fromHexDigit(b);
            if (++hexDigits == 4) {
                emit((char) codeUnit);
            }
        } else if (state == State.ESCAPE && b == 'u') {
            state = State.UNICODE;
            hexDigits = 0;
            codeUnit = 0;
        } else if (state == State.ESCAPE && ESCAPES.indexOf(b) >= 0) {
            emit(ESCAPED.charAt(ESCAPES.indexOf(b)));
        } else {
            problem = Problem.MALFORMED;
        }
        return at + 1;
    }

    private void emit(char unit) {
        state = State.STRING;
        if (highSurrogate != 0 && Character.isLowSurrogate(unit)) {
            emit(new String(new char[] {highSurrogate, unit}));
            highSurrogate = 0;
            return;
        }
        dropLoneSurrogate();
        if (Character.isHighSurrogate(unit)) {
            highSurrogate = unit;
        } else {
            emit(Character.isLowSurrogate(unit) ? "\ufffd" : String.valueOf(unit));
        }
    }

    private void dropLoneSurrogate() {
        if (highSurrogate != 0) {
            highSurrogate = 0;
            emit("\ufffd");
        }
    }

    private void emit(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        emit(bytes, 0, bytes.length);
    }

    private void emit(byte[] bytes, int from, int to) {
        if (inName) {
            collect(bytes, from, to);
        } else {
            listener.text(bytes, from, to);
        }
    }

    private void collect(byte[] bytes, int from, int to) {
        int needed = length + to - from;
        if (needed > LONGEST_TOKEN) {
            problem = Problem.TOKEN_TOO_LONG;
            return;
        }
        if (needed > token.length) {
            token = Arrays.copyOf(token, Math.min(LONGEST_TOKEN, 2 * needed));
        }
        System.arraycopy(bytes, from, token, length, to - from);
        length = needed;
    }
}
