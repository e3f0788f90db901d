/** The adapter for servlet containers. It shows a request as an exchange, so that all the rest is shared with WebFlux. */
@NullMarked
package io.github.headgate.internal.servlet;

import org.jspecify.annotations.NullMarked;
