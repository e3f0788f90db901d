package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.internal.generation.Generations;
import io.github.headgate.testing.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.properties.ConfigurationPropertiesBeans;
import org.springframework.cloud.context.properties.ConfigurationPropertiesRebinder;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.client.ReactorResourceFactory;

/** A real gateway on a free port. Its YAML comes in two files, so that a test can swap the policies by a refresh. */
public final class Gateway implements AutoCloseable {

    public static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public static final String DEFAULTS = """
            server: {port: 0, address: 127.0.0.1, shutdown: immediate}
            spring.main.banner-mode: "off"
            spring.cloud.compatibility-verifier.enabled: false
            logging.level: {root: warn, org.hibernate.validator: error, io.github.headgate: info}
            management.endpoints.web.exposure.include: health,headgate,refresh
            """;

    /** The optional parts of the class path that stay off unless a test asks for them. */
    public enum Part {
        SECURITY,
        REDIS
    }

    public final ConfigurableApplicationContext context;
    public final int port;
    private final Path policies;

    private Gateway(String surroundings, String headgate, Set<Part> parts, Class<?>... beans) {
        BlockingCallCheck.watch();
        policies = Programs.scratchFile("policies.yml", headgate);
        context = new SpringApplicationBuilder(Application.class)
                .sources(beans)
                .properties(
                        "spring.config.location=file:" + Programs.scratchFile("defaults.yml", DEFAULTS) + ",file:"
                                + Programs.scratchFile("gateway.yml", surroundings) + ",file:" + policies,
                        // Or gateways would inherit each other's bans through the default file.
                        "headgate.usage.file=" + policies.resolveSibling("usage.db"),
                        "spring.autoconfigure.exclude=" + excluded(parts))
                .run();
        port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    public static Gateway start(String surroundings, String headgate, Class<?>... beans) {
        return new Gateway(surroundings, headgate, Set.of(), beans);
    }

    public static Gateway startWith(Part part, String surroundings, String headgate, Class<?>... beans) {
        return new Gateway(surroundings, headgate, Set.of(part), beans);
    }

    // By pattern, because each Spring Boot line has other names for these.
    public static String excluded(Set<Part> parts) {
        return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> Stream.of(Part.values())
                        .anyMatch(part -> !parts.contains(part)
                                && name.toUpperCase(Locale.ROOT).contains(part.name())))
                .collect(Collectors.joining(","));
    }

    /** Rewrites the policies' file, and refreshes as the actuator would. */
    public void reload(String headgate) {
        try {
            // Spring Cloud keeps the old properties of a file that has become empty.
            Files.writeString(policies, headgate.isEmpty() ? "unrelated: true" : headgate);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        context.getBean(ContextRefresher.class).refreshEnvironment();
    }

    /** As {@link #reload}, but Spring Cloud does not bind every other library's properties again, which takes most of the time. */
    public void reloadHeadgate(String headgate) {
        Application.Rebinder rebinder = context.getBean(Application.Rebinder.class);
        rebinder.paused = true;
        try {
            reload(headgate);
        } finally {
            rebinder.paused = false;
        }
    }

    /** Runs these policies with no state left from earlier ones. */
    public void run(String headgate) {
        reloadHeadgate("");
        reloadHeadgate(headgate);
        assertThat(context.getBean(Generations.class).reloadError()).isNull();
    }

    public HttpRequest.Builder request(String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(20));
        return headers.length == 0 ? request : request.headers(headers);
    }

    public static CompletableFuture<Reply> begin(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(Reply::new);
    }

    public Reply get(String path, String... headers) {
        return begin(request(path, headers)).join();
    }

    public Reply post(String path, String json, String... headers) {
        return begin(request(path, headers)
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(json)))
                .join();
    }

    /** The statuses of requests sent one after another. */
    public List<Integer> statuses(int requests, String path, String... headers) {
        return IntStream.range(0, requests)
                .mapToObj(i -> get(path, headers).status())
                .toList();
    }

    public long admitted(int requests, String path, String... headers) {
        return Collections.frequency(statuses(requests, path, headers), 200);
    }

    public Reply endpoint(String path) {
        return get("/actuator/headgate" + path);
    }

    /** A figure of the policy named {@code p}. */
    public double figure(String path) {
        return endpoint("/p").number(path);
    }

    @Override
    public void close() {
        context.close();
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    public static class Application {
        static final class Rebinder extends ConfigurationPropertiesRebinder {

            volatile boolean paused;

            Rebinder(ConfigurationPropertiesBeans beans) {
                super(beans);
            }

            @Override
            public void onApplicationEvent(EnvironmentChangeEvent event) {
                if (!paused) {
                    super.onApplicationEvent(event);
                }
            }
        }

        @Bean
        Rebinder configurationPropertiesRebinder(ConfigurationPropertiesBeans beans) {
            return new Rebinder(beans);
        }

        /** Closing one gateway would otherwise stop the event loops of all the others. */
        @Bean
        ReactorResourceFactory ownEventLoops() {
            ReactorResourceFactory resources = new ReactorResourceFactory();
            resources.setUseGlobalResources(false);
            return resources;
        }
    }
}
