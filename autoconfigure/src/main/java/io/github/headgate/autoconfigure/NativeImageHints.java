package io.github.headgate.autoconfigure;

import io.github.headgate.internal.settings.SettingsSchema;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;

/** What a native image cannot see for itself: what the configuration reader reflects on, and resources read by name. */
final class NativeImageHints implements RuntimeHintsRegistrar {

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), SettingsSchema.class);
        hints.reflection().registerType(ConfigDataEnvironmentPostProcessor.class, MemberCategory.INVOKE_PUBLIC_METHODS);

        hints.resources()
                .registerPattern("io/github/headgate/internal/redis/*.lua")
                .registerPattern("io/github/headgate/internal/endpoint/dashboard/*")
                .registerPattern("META-INF/resources/webjars/uplot/*/dist/uPlot.*");
    }
}
