/** What is known of a request and its sender. Not for applications. */
@NullMarked
package io.github.headgate.client;

import org.jspecify.annotations.NullMarked;
