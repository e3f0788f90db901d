package io.github.headgate.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.Mistake;
import io.github.headgate.internal.generation.Generation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;

/** Loads text with Spring's own loaders, and reads it as a starting application would. */
public final class TestConfigurations {

    static final Path PROJECT = Path.of("..");
    static final Surroundings NO_REDIS =
            new Surroundings(Server.WEBFLUX_GATEWAY, false, Set.of("byTeam"), false, Map.of());
    static final Surroundings REDIS = new Surroundings(Server.WEBFLUX_GATEWAY, true, Set.of("byTeam"), false, Map.of());
    public static final String RULE = "rate-limits: [{selectors: [ip], windows: [{requests: 10, per: 1m}]}]";

    private TestConfigurations() {}

    public static Settings read(String yaml) {
        return read(yaml(yaml));
    }

    /** The first source wins. */
    static Settings read(PropertySource<?>... sources) {
        return SettingsReader.read(environment(List.of(sources)), NO_REDIS);
    }

    /** The policy with this body, written in YAML's flow style. */
    static Policy policy(String body) {
        return read("headgate.policies.p: {" + body + "}")
                .policySet()
                .policies()
                .get(0);
    }

    static List<Mistake> mistakes(String yaml) {
        return refusal(yaml(yaml)).mistakes();
    }

    static InvalidConfigurationException refusal(PropertySource<?>... sources) {
        Throwable thrown = catchThrowable(() -> read(sources));
        assertThat(thrown).isInstanceOf(InvalidConfigurationException.class);
        return (InvalidConfigurationException) thrown;
    }

    static ConfigurableEnvironment environment(List<PropertySource<?>> sources) {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        sources.forEach(environment.getPropertySources()::addLast);
        ConfigurationPropertySources.attach(environment);
        return environment;
    }

    static PropertySource<?> yaml(String text) {
        return file("application.yml", text.getBytes(UTF_8));
    }

    static PropertySource<?> properties(String text) {
        return file("application.properties", text.getBytes(UTF_8));
    }

    /** Each is written {@code NAME=value}. */
    static PropertySource<?> variables(String... assignments) {
        Map<String, Object> variables = new LinkedHashMap<>();
        Stream.of(assignments).map(each -> each.split("=", 2)).forEach(pair -> variables.put(pair[0], pair[1]));
        return new SystemEnvironmentPropertySource(
                StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, variables);
    }

    static PropertySource<?> file(String name, byte[] content) {
        Resource resource = new ByteArrayResource(content, name) {
            @Override
            public String getFilename() {
                return name;
            }
        };
        PropertySourceLoader loader =
                name.endsWith(".properties") ? new PropertiesPropertySourceLoader() : new YamlPropertySourceLoader();
        CompositePropertySource documents = new CompositePropertySource(name + Arrays.hashCode(content));
        try {
            loader.load(name, resource).forEach(documents::addFirstPropertySource);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return documents;
    }

    static Settings settings(PropertySource<?> source) {
        return settings(source, Server.WEBFLUX_GATEWAY);
    }

    static Settings settings(PropertySource<?> source, Server server) {
        return SettingsReader.read(
                environment(List.of(source)),
                new Surroundings(server, true, REDIS.keyResolverBeans(), false, Map.of()));
    }

    /** Makes the settings ready for requests, with no Redis and no directory. */
    static Generation compile(Settings settings) {
        EngineState state =
                new EngineState(() -> 0, Clock.systemUTC(), null, (terms, reached, from, to) -> {}, Assertions::fail);
        return new Generation(settings, "", state, null, null);
    }
}
