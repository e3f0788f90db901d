package io.github.headgate.cli;

import io.github.headgate.cli.internal.io.Progress;
import java.io.InputStream;
import java.io.PrintWriter;

/** A command's streams. */
record Terminal(InputStream in, PrintWriter out, PrintWriter err, Progress progress) {}
