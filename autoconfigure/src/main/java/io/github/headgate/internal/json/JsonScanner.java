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

    /** All text is UTF-8 with its escapes resolved, and the arrays are valid only during the call. */
    public interface Listener {

        void open(boolean array);

        void close();

        void name(byte[] text, int length);

        void beginString();

        void text(byte[] bytes, int from, int to);

        void endString();

        void literal(byte[] text, int length);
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
        int at = from;
        while (at < to && problem == null) {
            if (state == State.STRING) {
                at = scanString(bytes, at, to);
            } else if (state == State.LITERAL) {
                at = scanLiteral(bytes, at, to);
            } else if (state == State.ESCAPE || state == State.UNICODE) {
                onEscaped(bytes[at++]);
            } else {
                onStructure(bytes[at++]);
            }
        }
        return at;
    }

    public @Nullable Problem problem() {
        return problem;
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

    private void onStructure(byte b) {
        if (isSpace(b)) {
            return;
        }
        boolean mayEnd = state == State.COMMA_OR_END || state == State.NAME_OR_END || state == State.VALUE_OR_END;
        if (mayEnd && b == (inArray[depth] ? ']' : '}')) {
            depth--;
            listener.close();
            endValue();
        } else if (state == State.COLON && b == ':') {
            state = State.VALUE;
        } else if (state == State.COMMA_OR_END && b == ',') {
            state = inArray[depth] ? State.VALUE : State.NAME;
        } else if ((state == State.NAME || state == State.NAME_OR_END) && b == '"') {
            inName = true;
            length = 0;
            state = State.STRING;
        } else if (state == State.VALUE || state == State.VALUE_OR_END) {
            beginValue(b);
        } else {
            problem = Problem.MALFORMED;
        }
    }

    private void beginValue(byte b) {
        if (b == '"') {
            inName = false;
            state = State.STRING;
            listener.beginString();
        } else if (isInLiteral(b)) {
            token[0] = b;
            length = 1;
            state = State.LITERAL;
        } else if (b != '{' && b != '[') {
            problem = Problem.MALFORMED;
        } else if (depth == DEEPEST) {
            problem = Problem.TOO_DEEP;
        } else {
            inArray[++depth] = b == '[';
            state = b == '[' ? State.VALUE_OR_END : State.NAME_OR_END;
            listener.open(b == '[');
        }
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
        collect(bytes, from, at);
        if (at < to && problem == null) {
            listener.literal(token, length);
            endValue();
        }
        return at;
    }

    private int scanString(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] != '"' && bytes[at] != '\\' && (bytes[at] & 0xff) >= ' ') {
            at++;
        }
        if (at > from || bytes[at] != '\\') {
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
            listener.name(token, length);
        } else {
            listener.endString();
            endValue();
        }
        return at + 1;
    }

    private void onEscaped(byte b) {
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
