/** What the servlet adapter needs of Spring MVC, and of its gateway. */
@NullMarked
package io.github.headgate.internal.mvc;

import org.jspecify.annotations.NullMarked;
