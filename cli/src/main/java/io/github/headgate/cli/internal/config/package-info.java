/** Reads a gateway's configuration files as the gateway would, without starting one. */
@NullMarked
package io.github.headgate.cli.internal.config;

import org.jspecify.annotations.NullMarked;
