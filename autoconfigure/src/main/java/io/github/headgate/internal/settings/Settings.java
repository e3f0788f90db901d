package io.github.headgate.internal.settings;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.internal.policy.WaitAndSteerOptions;
import java.util.Map;

/**
 * Everything under {@code headgate.*}. The released record cannot grow, so later properties stand beside it.
 *
 * @param waitAndSteer by policy
 */
public record Settings(
        HeadgateProperties properties, Map<String, WaitAndSteerOptions> waitAndSteer, PlanSettings plans) {}
