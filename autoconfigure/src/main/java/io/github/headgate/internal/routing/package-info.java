/** Maps the gateway's routes to the services that policies are attached to. */
@NullMarked
package io.github.headgate.internal.routing;

import org.jspecify.annotations.NullMarked;
