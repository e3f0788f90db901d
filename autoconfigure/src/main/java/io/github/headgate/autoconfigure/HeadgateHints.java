package io.github.headgate.autoconfigure;

import io.github.headgate.config.HeadgateSchema;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/** What a native image cannot see for itself: the records that name the properties, and the resources read by name. */
final class HeadgateHints implements RuntimeHintsRegistrar {

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), HeadgateSchema.class);
        hints.resources()
                .registerPattern("io/github/headgate/redis/*.lua")
                .registerPattern("io/github/headgate/actuate/dashboard.*")
                .registerPattern("META-INF/resources/webjars/uplot/*/dist/uPlot.*");
    }
}
