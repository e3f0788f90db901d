/** Observes an admitted request on its way to the upstream, and tells its ticket. */
@NullMarked
package io.github.headgate.internal.upstream;

import org.jspecify.annotations.NullMarked;
