/** What an operator configures, as immutable records that refuse values the algorithms cannot work with. */
@NullMarked
package io.github.headgate.core.policy;

import org.jspecify.annotations.NullMarked;
