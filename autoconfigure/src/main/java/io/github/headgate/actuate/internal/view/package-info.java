/** The state of the gateway as the endpoint's JSON shows it. */
@NullMarked
package io.github.headgate.actuate.internal.view;

import org.jspecify.annotations.NullMarked;
