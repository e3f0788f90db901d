/**
 * Decides requests. Start at {@link io.github.headgate.core.internal.admission.RateLimitEngine}.
 *
 * <p>Locks are taken in this order: a ticket, the key tables by their rank, the hold table. Any other lock is the last
 * that its thread takes.
 */
@NullMarked
package io.github.headgate.core.internal.admission;

import org.jspecify.annotations.NullMarked;
