/** Makes the counts of quotas last: the usage file, the saving and pruning of both stores, and the usage report. */
@NullMarked
package io.github.headgate.internal.usage;

import org.jspecify.annotations.NullMarked;
