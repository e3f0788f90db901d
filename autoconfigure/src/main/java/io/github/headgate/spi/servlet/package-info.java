/** The forms of the application API for servlet applications. */
@NullMarked
package io.github.headgate.spi.servlet;

import org.jspecify.annotations.NullMarked;
