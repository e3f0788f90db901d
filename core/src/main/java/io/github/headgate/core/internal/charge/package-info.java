/** What a request costs when the price is in the response's body, and how that is estimated beforehand. */
@NullMarked
package io.github.headgate.core.internal.charge;

import org.jspecify.annotations.NullMarked;
