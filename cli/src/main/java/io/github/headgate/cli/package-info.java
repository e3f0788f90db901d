/** The commands of {@code headgate.jar}, with their options and exit statuses. */
@NullMarked
package io.github.headgate.cli;

import org.jspecify.annotations.NullMarked;
