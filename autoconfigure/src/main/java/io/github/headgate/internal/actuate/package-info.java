/** Serves the endpoint through the actuator, and finds a described request's route in the gateway. */
@NullMarked
package io.github.headgate.internal.actuate;

import org.jspecify.annotations.NullMarked;
