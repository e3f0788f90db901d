/** What a request owes the quotas of its policies, and what its consumer's own settings change about that. */
@NullMarked
package io.github.headgate.core.internal.quota;

import org.jspecify.annotations.NullMarked;
