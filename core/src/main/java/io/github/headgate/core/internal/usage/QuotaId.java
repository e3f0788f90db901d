package io.github.headgate.core.internal.usage;

/** What makes two quotas share their counts, in any policy and after a reload. */
public record QuotaId(String name, CalendarUnit per) {}
