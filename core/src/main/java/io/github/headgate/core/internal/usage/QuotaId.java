package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;

/** What makes two quotas share their counts, in any policy and after a reload. */
public record QuotaId(String name, CalendarUnit per) {}
