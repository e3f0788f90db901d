/** A gateway that uses the starter as any application would, with an upstream and clients to try it on. */
@NullMarked
package io.github.headgate.sample;

import org.jspecify.annotations.NullMarked;
