package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.LastingUsage;

/** A store of usage that this process has opened, with the record of who counts in it. */
record OpenStore(LastingUsage usage, Sessions sessions) {}
