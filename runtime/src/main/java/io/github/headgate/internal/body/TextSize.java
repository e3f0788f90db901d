package io.github.headgate.internal.body;

import java.util.Arrays;

/** Estimates how many tokens a text makes, from its UTF-8 bytes and with no tokenizer. */
public final class TextSize {

    private static final int SPACE = 0;
    private static final int WORD = 1;
    private static final int SIGN = 2;

    /** By byte. A prompt may have millions, so they are looked up, with no branch. */
    private static final byte[] KINDS = new byte[256];

    private static final byte[] QUARTERS = new byte[256];

    static {
        for (int b = 0; b < KINDS.length; b++) {
            KINDS[b] = (byte) (b >= 0x80 || Character.isLetterOrDigit(b) ? WORD : (b <= ' ' ? SPACE : SIGN));
            QUARTERS[b] = (byte) (b > ' ' && b < 0x80 ? 1 : 0);
        }
        Arrays.fill(QUARTERS, '0', '9' + 1, (byte) 2);
        // The first bytes of characters of two bytes, and of longer ones.
        Arrays.fill(QUARTERS, 0xc0, 0xe0, (byte) 2);
        Arrays.fill(QUARTERS, 0xe0, 0x100, (byte) 4);
    }

    /** A token is about four characters of English, two digits or Cyrillic letters, or one Chinese character. */
    private long quarters;

    /** Runs of letters or of signs, each of which is at least about one token, however short it is. */
    private long runs;

    private int last = SPACE;

    public void add(byte[] bytes, int from, int to) {
        int before = last;
        int moreQuarters = 0;
        int moreRuns = 0;
        for (int i = from; i < to; i++) {
            int kind = KINDS[bytes[i] & 0xff];
            int changed = Math.min(1, kind ^ before);
            int visible = Math.min(1, kind);
            moreQuarters += QUARTERS[bytes[i] & 0xff] + (changed & ~visible); // A run of spaces counts as one.
            moreRuns += changed & visible;
            before = kind;
        }
        last = before;
        quarters += moreQuarters;
        runs += moreRuns;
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
        last = SPACE;
    }

    public long tokens() {
        return Math.max(runs, (quarters + 3) / 4);
    }

    /** What even a tokenizer that suits the text well would exceed. */
    long leastTokens() {
        return Math.max(runs / 2, quarters / 8);
    }
}
