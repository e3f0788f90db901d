/** The formats of access logs. Each turns one line into a {@link io.github.headgate.cli.internal.format.LogEntry}. */
@NullMarked
package io.github.headgate.cli.internal.format;

import org.jspecify.annotations.NullMarked;
