package io.github.headgate.cli.internal.format;

/** A line is of a known format, but holds no request. The message says why, and never quotes the line. */
public final class UnreadableLineException extends Exception {

    private static final long serialVersionUID = 1;

    UnreadableLineException(String why) {
        super(why, null, false, false); // A log may have millions, so it takes no stack trace.
    }
}
