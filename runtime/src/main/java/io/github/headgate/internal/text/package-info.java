/** Text from requests, as upstreams may read it. */
@NullMarked
package io.github.headgate.internal.text;

import org.jspecify.annotations.NullMarked;
