package io.github.headgate.cli.internal.io;

import io.github.headgate.core.policy.Ticker;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongFunction;

/** Shows that a long run is alive, with a line every few seconds. A short run shows nothing. */
public final class Progress {

    private static final long PAUSE_NANOS = Duration.ofSeconds(3).toNanos();

    /** The clock is read only after so many steps. */
    private static final int STEPS = 4096;

    private final PrintWriter out;
    private final Ticker ticker;
    private long lastShown;
    private long done;
    private LongFunction<String> sentence = Long::toString;

    public Progress(PrintWriter out, Ticker ticker) {
        this.out = out;
        this.ticker = ticker;
        this.lastShown = ticker.read();
    }

    /** Starts a part of the work, whose {@code sentence} describes the number of steps done. */
    public void begin(LongFunction<String> sentence) {
        this.sentence = sentence;
        done = 0;
    }

    public void step() {
        if (++done % STEPS == 0 && ticker.read() - lastShown >= PAUSE_NANOS) {
            lastShown = ticker.read();
            out.println(sentence.apply(done));
        }
    }
}
