/** What Headgate adds to the application's start-up and refresh. */
@NullMarked
package io.github.headgate.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
