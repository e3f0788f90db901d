/** What has happened lately, and what of it needs an operator's attention. */
@NullMarked
package io.github.headgate.internal.endpoint.history;

import org.jspecify.annotations.NullMarked;
