/** The interfaces that an application may implement, as beans, and what it may read from an exchange. */
@NullMarked
package io.github.headgate.spi;

import org.jspecify.annotations.NullMarked;
