/** The state of the gateway as the endpoint's JSON shows it. */
@NullMarked
package io.github.headgate.internal.endpoint.view;

import org.jspecify.annotations.NullMarked;
