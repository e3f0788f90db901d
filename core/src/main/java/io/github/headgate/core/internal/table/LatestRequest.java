package io.github.headgate.core.internal.table;

/** What a key's latest request was priced by, so that an operator sees what is left at that price. */
public record LatestRequest(String service, double scale) {}
