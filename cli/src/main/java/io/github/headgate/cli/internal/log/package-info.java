/** Reads log files of any size, and puts their requests in order. */
@NullMarked
package io.github.headgate.cli.internal.log;

import org.jspecify.annotations.NullMarked;
