/** The beans that join the pipeline to the gateway: its filters, and the writing of refusals. Not for applications. */
@NullMarked
package io.github.headgate.gateway;

import org.jspecify.annotations.NullMarked;
