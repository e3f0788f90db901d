package io.github.headgate.internal.body;

/** Estimates how many tokens a text makes, from its UTF-8 bytes and with no tokenizer. */
public final class TextSize {

    private enum Kind {
        SPACE,
        WORD,
        SIGN
    }

    /** A token is about four characters of English, two digits or Cyrillic letters, or one Chinese character. */
    private long quarters;

    /** Runs of letters or of signs, each of which is at least about one token, however short it is. */
    private long runs;

    private Kind last = Kind.SPACE;

    public void add(byte[] bytes, int from, int to) {
        for (int i = from; i < to; i++) {
            int b = bytes[i] & 0xff;
            boolean digit = b >= '0' && b <= '9';
            boolean inWord = digit || b >= 0x80 || ((b | 0x20) >= 'a' && (b | 0x20) <= 'z');
            Kind kind = inWord ? Kind.WORD : (b <= ' ' ? Kind.SPACE : Kind.SIGN);
            if (b >= 0xc0) {
                quarters += b >= 0xe0 ? 4 : 2;
            } else if (b < 0x80 && (kind != Kind.SPACE || last != Kind.SPACE)) {
                quarters += digit ? 2 : 1;
            }
            runs += kind != last && kind != Kind.SPACE ? 1 : 0;
            last = kind;
        }
    }

    /** For texts that are not read as one. */
    public void add(TextSize other) {
        quarters += other.quarters;
        runs += other.runs;
    }

    public void addTokens(long tokens) {
        quarters += 4 * tokens;
        runs += tokens;
    }

    public void clear() {
        quarters = 0;
        runs = 0;
        last = Kind.SPACE;
    }

    public long tokens() {
        return Math.max(runs, (quarters + 3) / 4);
    }

    /** What even a tokenizer that suits the text well would exceed. */
    long leastTokens() {
        return Math.max(runs / 2, quarters / 8);
    }
}
