/** What a configuration says: policies, their limits, and the names that keys are stored under. */
@NullMarked
package io.github.headgate.core.internal.policy;

import org.jspecify.annotations.NullMarked;
