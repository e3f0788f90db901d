/** What overload protection knows of a request: its endpoint, its client, and whether its caller gave up. */
@NullMarked
package io.github.headgate.core.internal.traffic;

import org.jspecify.annotations.NullMarked;
