/** Maps routes to the services, and requests to the listeners, that policies are attached to. */
@NullMarked
package io.github.headgate.internal.routing;

import org.jspecify.annotations.NullMarked;
