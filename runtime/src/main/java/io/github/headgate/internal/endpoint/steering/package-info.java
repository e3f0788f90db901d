/** What an operator may do at run time: ban, boost, pin, switch to a dry run, and reset. */
@NullMarked
package io.github.headgate.internal.endpoint.steering;

import org.jspecify.annotations.NullMarked;
