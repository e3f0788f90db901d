/** The factor by which quotas follow the health of an upstream. */
@NullMarked
package io.github.headgate.core.internal.adaptive;

import org.jspecify.annotations.NullMarked;
