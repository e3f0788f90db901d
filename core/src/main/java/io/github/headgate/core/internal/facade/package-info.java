/** Lets Headgate's own packages reach behind a public class without adding to its public signatures. */
@NullMarked
package io.github.headgate.core.internal.facade;

import org.jspecify.annotations.NullMarked;
