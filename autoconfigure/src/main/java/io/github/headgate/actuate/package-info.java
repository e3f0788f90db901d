/** What an operator sees and steers: the endpoint, its page and the meters. Nothing on the request path calls it. */
@NullMarked
package io.github.headgate.actuate;

import org.jspecify.annotations.NullMarked;
