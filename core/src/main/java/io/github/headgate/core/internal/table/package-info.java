/** The memory of a rate limit: each key's buckets, their arithmetic, and the hashing of keys. */
@NullMarked
package io.github.headgate.core.internal.table;

import org.jspecify.annotations.NullMarked;
