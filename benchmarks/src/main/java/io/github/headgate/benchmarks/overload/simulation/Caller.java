package io.github.headgate.benchmarks.overload.simulation;

import java.util.SplittableRandom;

/**
 * Someone who wants one request served, and may try several times.
 *
 * @param stream the index of its stream in the scenario
 * @param work seconds, or a multiple of the stream's mean if the upstream sets that when the call starts
 * @param random its own, so that what a limiter does to one caller changes nothing for the others
 */
record Caller(int stream, Limiter.Request request, long born, double work, SplittableRandom random) {}
