package io.github.headgate.core.internal.concurrency;

/** One limiter at one moment, and why its limit last moved. */
public record LimiterSnapshot(int limit, int inFlight, String reason) {}
