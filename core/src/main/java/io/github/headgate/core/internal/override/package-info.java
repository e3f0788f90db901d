/** What operators override for a while: bans, boosts, pins and dry runs. */
@NullMarked
package io.github.headgate.core.internal.override;

import org.jspecify.annotations.NullMarked;
