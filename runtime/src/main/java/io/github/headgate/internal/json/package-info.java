/** JSON, with no dependency on a version of Jackson. */
@NullMarked
package io.github.headgate.internal.json;

import org.jspecify.annotations.NullMarked;
