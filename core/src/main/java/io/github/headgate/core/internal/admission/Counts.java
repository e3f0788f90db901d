package io.github.headgate.core.internal.admission;

/**
 * One policy's requests since it was first configured. A request that several policies refuse counts for the one named
 * to the client; one that a dry policy would refuse is not also {@code allowed} by it.
 */
public record Counts(long allowed, long limited, long shed, long wouldReject) {}
