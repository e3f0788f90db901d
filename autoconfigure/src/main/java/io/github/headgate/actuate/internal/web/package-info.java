/** What the endpoint needs of HTTP that the actuator does not give to an operation. */
@NullMarked
package io.github.headgate.actuate.internal.web;

import org.jspecify.annotations.NullMarked;
