package io.github.headgate.core.admission;

/**
 * One policy's requests since its first generation. A request that several policies refuse counts for the one named to
 * the client; one that a dry policy would refuse is not also {@code allowed} by it.
 */
public record Counts(long allowed, long limited, long shed, long wouldReject) {}
