package io.github.headgate.core.internal.charge;

/**
 * What a request asks of one budget whose price is known only afterwards.
 *
 * @param input the part of {@code need} that is for the prompt
 * @param need the room that it must find. It leaves out a guess at the output, so that nobody is refused for a guess
 * @param amount what it reserves if it passes
 * @param open what the key's other requests have reserved and not yet settled
 */
public record Demand(long input, long need, long amount, long open) {}
