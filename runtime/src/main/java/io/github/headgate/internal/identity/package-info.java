/** Who is asking: the address, the consumer, the values of selectors, and conditions on them. It knows no server. */
@NullMarked
package io.github.headgate.internal.identity;

import org.jspecify.annotations.NullMarked;
