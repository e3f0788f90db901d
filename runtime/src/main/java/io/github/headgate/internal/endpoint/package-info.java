/** What an operator sees and steers: the endpoint's answers, its page and the meters. Nothing on the request path calls it. */
@NullMarked
package io.github.headgate.internal.endpoint;

import org.jspecify.annotations.NullMarked;
