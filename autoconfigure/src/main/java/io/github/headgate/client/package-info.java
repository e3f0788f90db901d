/** Who is asking: the address, the consumer, the values of selectors, and conditions on them. Not for applications. */
@NullMarked
package io.github.headgate.client;

import org.jspecify.annotations.NullMarked;
