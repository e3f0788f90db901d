/** Runs the requests of a log through the gateway's own engine, on the log's time. */
@NullMarked
package io.github.headgate.cli.internal.replay;

import org.jspecify.annotations.NullMarked;
