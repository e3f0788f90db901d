/** What is observed of an upstream, and what can be estimated from it. */
@NullMarked
package io.github.headgate.core.internal.signal;

import org.jspecify.annotations.NullMarked;
