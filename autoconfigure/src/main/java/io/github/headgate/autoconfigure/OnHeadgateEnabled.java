package io.github.headgate.autoconfigure;

import io.github.headgate.internal.settings.SettingsReader;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Unlike {@code @ConditionalOnProperty}, this does not take a mistyped {@code headgate.enabled} for false. */
final class OnHeadgateEnabled implements Condition {

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return SettingsReader.isOn(context.getEnvironment(), "enabled", true);
    }
}
