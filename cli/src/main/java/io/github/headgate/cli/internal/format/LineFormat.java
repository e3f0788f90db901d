package io.github.headgate.cli.internal.format;

import org.jspecify.annotations.Nullable;

/** One way to write a request on a line. An instance reads one file. */
sealed interface LineFormat
        permits CommonFormat, LoadBalancerFormat, EnvoyFormat, HaproxyFormat, JsonFormat, TableFormat {

    /** Null if the line is not of this format at all. */
    @Nullable
    RawLine read(String line) throws UnreadableLineException;

    /** How the lines so far were read, for the user to check. */
    String description();
}
