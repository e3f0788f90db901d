package io.github.headgate.cli.internal.config;

import io.github.headgate.cli.internal.io.UnusableInputException;
import io.github.headgate.internal.binding.PropertySourceScanner;
import io.github.headgate.internal.binding.RemoteImports;
import io.github.headgate.internal.settings.SettingsSchema;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.env.RandomValuePropertySource;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Has Spring Boot load the files, so that profiles, imports, placeholders and environment variables work as in a gateway. */
final class ConfigFiles {

    private static final Pattern KNOWN_EXTENSION = Pattern.compile("(?s).*\\.(ya?ml|properties)");
    private static final String ON_PROFILE = "spring.config.activate.on-profile";

    private ConfigFiles() {}

    /**
     * A later file overrides an earlier one.
     *
     * @param leftOut is given what only the build or a server could fill in
     */
    static ConfigurableEnvironment load(List<Path> files, List<String> profiles, Set<String> leftOut) {
        Map<String, Object> locations = new HashMap<>();
        files.forEach(file -> locations.put("spring.config.location[" + locations.size() + "]", locationOf(file)));
        ConfigurableEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("command line", locations));
        locations.put(RemoteImports.SKIP, true);
        if (!profiles.isEmpty()) {
            locations.put("spring.profiles.active", String.join(",", profiles));
        }
        RandomValuePropertySource.addToEnvironment(environment);
        ConfigurationPropertySources.attach(environment);
        try {
            ConfigDataEnvironmentPostProcessor.applyTo(environment, new UnfilteredResources(leftOut), null);
        } catch (RuntimeException failure) {
            // The types are many: Spring's own, the YAML parser's, and those of I/O inside either.
            throw new UnusableInputException(files.stream().map(Path::toString).collect(Collectors.joining(", "))
                    + " cannot be loaded: " + reasonOf(failure));
        }
        loaded(environment)
                .flatMap(source -> Stream.of(source.getPropertyNames())
                        .filter(name -> name.startsWith("spring.config.import"))
                        .flatMap(name -> RemoteImports.prefixesIn(String.valueOf(source.getProperty(name)))))
                .forEach(prefix -> leftOut.add("the import " + prefix));
        return environment;
    }

    /** The YAML parser's own message quotes the line, which may hold a key. */
    private static String reasonOf(RuntimeException failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        if (cause instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
            return "line " + (yaml.getProblemMark().getLine() + 1) + ", column "
                    + (yaml.getProblemMark().getColumn() + 1) + " is not valid YAML: " + yaml.getProblem();
        }
        return cause instanceof CharacterCodingException
                ? "it is not text in UTF-8."
                : String.valueOf(cause.getMessage());
    }

    private static String locationOf(Path file) {
        try {
            if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
                throw new UnusableInputException(file + " is not a file. Name a YAML or properties file.");
            }
        } catch (IOException failure) {
            throw UnusableInputException.of(file, failure);
        }
        // Spring splits locations at these characters, or expands them.
        String location =
                file.toUri().toString().replace(",", "%2C").replace(";", "%3B").replace("*", "%2A");
        if (KNOWN_EXTENSION.matcher(location).matches()) {
            return location;
        }
        return location + (location.toLowerCase(Locale.ROOT).endsWith(".properties") ? "[.properties]" : "[.yaml]");
    }

    /** Those for which no file or document was loaded, as when a name is misspelt. */
    static Stream<String> unusedProfiles(ConfigurableEnvironment environment, List<String> profiles) {
        return profiles.stream().filter(profile -> loaded(environment).noneMatch(source -> mentions(source, profile)));
    }

    private static boolean mentions(OriginTrackedMapPropertySource source, String profile) {
        return source.getName().contains("-" + profile + ".")
                || Stream.of(source.getPropertyNames())
                        .anyMatch(name -> name.startsWith("spring.profiles.group." + profile)
                                || (name.startsWith(ON_PROFILE)
                                        && List.of(String.valueOf(source.getProperty(name))
                                                        .split("[\\s,&|!()]+"))
                                                .contains(profile)));
    }

    static boolean haveHeadgateProperties(ConfigurableEnvironment environment) {
        return !PropertySourceScanner.under("headgate", SettingsSchema.class, environment)
                .isEmpty();
    }

    private static Stream<OriginTrackedMapPropertySource> loaded(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .filter(OriginTrackedMapPropertySource.class::isInstance)
                .map(OriginTrackedMapPropertySource.class::cast);
    }
}
