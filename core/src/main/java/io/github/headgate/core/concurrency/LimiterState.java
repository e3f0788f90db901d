package io.github.headgate.core.concurrency;

/** One limiter at one moment, and why its limit last moved. */
public record LimiterState(int limit, int inFlight, String reason) {}
