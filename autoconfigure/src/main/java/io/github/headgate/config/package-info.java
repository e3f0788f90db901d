/** The checked configuration and its mistakes. The reading itself is done in {@code internal.settings}. */
@NullMarked
package io.github.headgate.config;

import org.jspecify.annotations.NullMarked;
