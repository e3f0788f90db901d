/** What all commands share in their dealings with the user: errors, progress and safe text. */
@NullMarked
package io.github.headgate.cli.internal.io;

import org.jspecify.annotations.NullMarked;
