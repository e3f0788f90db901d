package io.github.headgate.internal.reload;

import io.github.headgate.internal.binding.RemoteImports;
import java.io.File;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.Resource;
import org.springframework.util.ReflectionUtils;

/** Has Spring Boot load the files as it does at start-up, but into an environment of their own. */
final class ConfigDataReader extends DefaultResourceLoader {

    /** By reflection, because the type of its third parameter, which may be null, has moved in Boot 4. */
    private static final Method APPLY_TO = Stream.of(ConfigDataEnvironmentPostProcessor.class.getMethods())
            .filter(method -> method.getName().equals("applyTo")
                    && method.getParameterCount() == 4
                    && method.getParameterTypes()[3] == Collection.class)
            .findFirst()
            .orElseThrow();

    private final Consumer<Path> onFile;

    /** @param onFile hears of each file that Boot looks for, whether it exists or not */
    ConfigDataReader(@Nullable ClassLoader classes, Consumer<Path> onFile) {
        super(classes);
        this.onFile = onFile;
    }

    /** The documents that are active under the running profiles, the one with the highest precedence first. */
    List<Document> read(ConfigurableEnvironment running) {
        ConfigurableEnvironment scratch = new AbstractEnvironment() {};
        scratch.setConversionService(running.getConversionService());
        MutablePropertySources sources = scratch.getPropertySources();
        sources.addFirst(new MapPropertySource(
                getClass().getName(),
                Map.of(
                        RemoteImports.SKIP,
                        true,
                        AbstractEnvironment.ACTIVE_PROFILES_PROPERTY_NAME,
                        String.join(",", running.getActiveProfiles()),
                        AbstractEnvironment.DEFAULT_PROFILES_PROPERTY_NAME,
                        String.join(",", running.getDefaultProfiles()))));
        running.getPropertySources().stream()
                .filter(source -> !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source)
                        && !new Document(source).isConfigData())
                .forEach(sources::addLast);
        try {
            ReflectionUtils.invokeMethod(APPLY_TO, null, scratch, this, null, List.of());
        } catch (RuntimeException failure) {
            throw RefusedFileException.unreadable(failure);
        }
        return sources.stream()
                .map(Document::new)
                .filter(Document::isConfigData)
                .toList();
    }

    @Override
    public Resource getResource(String location) {
        Resource resource = super.getResource(location);
        Path file = Document.fileOf(resource);
        if (file == null || location.endsWith("/") || location.endsWith(File.separator)) {
            return resource;
        }
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            return new ByteArrayResource(new byte[0]); // A pipe can be read only once.
        }
        onFile.accept(file);
        return resource;
    }
}
