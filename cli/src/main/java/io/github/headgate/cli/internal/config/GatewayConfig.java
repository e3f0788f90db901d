package io.github.headgate.cli.internal.config;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.PropertySourceScanner;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.generation.StartUpWarnings;
import io.github.headgate.internal.routing.DeclaredRoute;
import io.github.headgate.internal.routing.RouteFacts;
import io.github.headgate.internal.routing.RoutingProperties;
import io.github.headgate.internal.settings.Server;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.settings.SettingsReader;
import io.github.headgate.internal.settings.Surroundings;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * What a gateway would make of its files.
 *
 * @param routes in the order in which they are tried
 * @param fileWarnings those that only the command line has, because it is told which files to read
 * @param leftOut the imports and the build's placeholders that were not read
 */
public record GatewayConfig(
        ConfigurableEnvironment environment,
        Settings settings,
        List<DeclaredRoute> routes,
        List<String> fileWarnings,
        Set<String> leftOut) {

    /** Throws {@link InvalidConfigurationException} with the mistakes that would stop a gateway's start-up. */
    public static GatewayConfig read(
            List<Path> files, List<String> profiles, boolean service, Map<String, Object> defaults) {
        Set<String> leftOut = new LinkedHashSet<>();
        ConfigurableEnvironment environment = ConfigFiles.load(files, profiles, leftOut);
        List<String> warnings = new ArrayList<>();
        ConfigFiles.unusedProfiles(environment, profiles)
                .forEach(profile ->
                        warnings.add("No file or document is for the profile '" + profile + "'. Check its spelling."));
        if (!ConfigFiles.haveHeadgateProperties(environment)) {
            warnings.add(
                    "No property starts with headgate, so nothing is limited. Check the file, its indentation and the profile.");
        }
        if (!SettingsReader.isOn(environment, "enabled", true)) {
            warnings.add("headgate.enabled is false, so a gateway would apply none of this.");
        }
        for (Server server : List.of(Server.WEBFLUX_GATEWAY, Server.MVC_GATEWAY)) {
            List<String> prefixes = server.gatewayPrefixes();
            if (has(environment, prefixes.get(1), "routes.*")) {
                warnings.add("Spring Boot 4 loads no routes from " + prefixes.get(1) + ".routes. Move them to "
                        + prefixes.get(0) + ".routes, which 3.5 reads too.");
            }
        }
        environment.getPropertySources().addLast(new MapPropertySource("defaults", defaults));
        return of(environment, serverOf(environment, service), warnings, leftOut);
    }

    /** One with no routes, and with no regard to environment variables. */
    public static GatewayConfig of(Map<String, Object> properties) {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        environment.getPropertySources().addFirst(new MapPropertySource("command line", properties));
        return of(environment, Server.WEBFLUX_GATEWAY, List.of(), Set.of());
    }

    private static GatewayConfig of(
            ConfigurableEnvironment environment, Server server, List<String> warnings, Set<String> leftOut) {
        // The application's beans are not here to be seen, so it is taken to have all that the files name.
        Set<String> anyBean = new HashSet<>() {
            @Override
            public boolean contains(Object name) {
                return true;
            }
        };

        Settings settings = SettingsReader.read(environment, new Surroundings(server, true, anyBean, false, Map.of()));
        List<DeclaredRoute> routes = server.isService()
                ? settings.namedRoutes().stream()
                        .map(named -> DeclaredRoute.inService(
                                RouteFacts.inService(named.name(), List.of(), named.paths(), environment),
                                named.paths(),
                                named.methods(),
                                server.basePath(environment)))
                        .toList()
                : DeclaredRoute.allIn(environment, server);
        return new GatewayConfig(environment, settings, routes, warnings, leftOut);
    }

    /** No class path tells it here, so the properties must. */
    private static Server serverOf(ConfigurableEnvironment environment, boolean service) {
        if (Server.MVC_GATEWAY.gatewayPrefixes().stream().anyMatch(prefix -> has(environment, prefix, ".*"))) {
            return Server.MVC_GATEWAY;
        }
        boolean servlet = has(environment, "server.servlet", ".*") || has(environment, "spring.mvc", ".*");
        if (has(environment, "spring.cloud.gateway", ".*")
                || !(service || servlet || has(environment, "headgate.routes", ".+\\.(paths|methods)(\\.\\d+)?"))) {
            return Server.WEBFLUX_GATEWAY;
        }
        return servlet ? Server.MVC_SERVICE : Server.WEBFLUX_SERVICE;
    }

    private static boolean has(ConfigurableEnvironment environment, String prefix, String rest) {
        String[] steps = prefix.split("\\.", 2);
        return PropertySourceScanner.under(steps[0], environment).stream()
                .anyMatch(entry -> entry.name(entry.path().size(), ".").matches("(?i)" + steps[1] + "\\." + rest));
    }

    public String basePath() {
        return settings.server().basePath(environment);
    }

    public boolean hasDirectory() {
        return settings.directory().url() != null;
    }

    /** Keeps every limit in memory, where one instance decides as a fleet would on a healthy Redis. */
    public Generation compile(Settings wanted, Ticker ticker, Clock clock, Consumer<Throwable> faults) {
        EngineState state = new EngineState(ticker, clock, null, (terms, reached, from, to) -> {}, faults);
        Settings local = wanted.withEachPolicy(policy -> policy.withStore(Store.LOCAL));
        Generation compiled = new Generation(local, basePath(), state, null, null);
        compiled.retain(routes.stream().map(DeclaredRoute::route).toList());
        return compiled;
    }

    /** To look at. It decides no request. */
    public Generation compile() {
        return compile(settings, Ticker.system(), Clock.systemUTC(), fault -> {});
    }

    /** Those of the files, and then those that a gateway logs when it starts. It takes what {@link #compile()} gave. */
    public List<String> warnings(Generation compiled) {
        Duration timeout = RoutingProperties.timeout(environment, settings.server());
        List<RouteFacts> built = routes.stream().map(DeclaredRoute::route).toList();
        return Stream.concat(
                        fileWarnings.stream(),
                        new StartUpWarnings(
                                        compiled,
                                        built,
                                        timeout,
                                        hasDirectory(),
                                        !settings.server().isService())
                                .all().stream())
                .toList();
    }
}
