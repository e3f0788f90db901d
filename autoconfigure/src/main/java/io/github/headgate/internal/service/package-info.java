/** The routes of a service, on either stack. */
@NullMarked
package io.github.headgate.internal.service;

import org.jspecify.annotations.NullMarked;
