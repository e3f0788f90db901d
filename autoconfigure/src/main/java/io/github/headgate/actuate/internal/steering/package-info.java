/** What an operator may do at run time: ban, boost, pin, switch to a dry run, and reset. */
@NullMarked
package io.github.headgate.actuate.internal.steering;

import org.jspecify.annotations.NullMarked;
