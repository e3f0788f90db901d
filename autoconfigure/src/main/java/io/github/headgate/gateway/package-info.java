/** Headgate's place in the gateway: the filters, and what they write. Not for applications. */
@NullMarked
package io.github.headgate.gateway;

import org.jspecify.annotations.NullMarked;
