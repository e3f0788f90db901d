package io.github.headgate.internal.binding;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.context.config.ConfigData;
import org.springframework.boot.context.config.ConfigDataLoader;
import org.springframework.boot.context.config.ConfigDataLoaderContext;
import org.springframework.boot.context.config.ConfigDataLocation;
import org.springframework.boot.context.config.ConfigDataLocationResolver;
import org.springframework.boot.context.config.ConfigDataLocationResolverContext;
import org.springframework.boot.context.config.ConfigDataResource;
import org.springframework.core.Ordered;

/**
 * Passes over imports such as {@code configserver:} and {@code vault:} while the files are checked or read again, which then
 * neither calls those servers nor needs them to be up. Start-up and a refresh never set {@link #SKIP}.
 */
public final class RemoteImports
        implements ConfigDataLocationResolver<RemoteImports.Skipped>, ConfigDataLoader<RemoteImports.Skipped>, Ordered {

    public static final String SKIP = "headgate-internal.skip-remote-imports";

    /** A prefix of one letter is a Windows drive. */
    private static final Pattern REMOTE = Pattern.compile("(?!(file|classpath|configtree):)[a-zA-Z][\\w+.-]+:");

    public static final class Skipped extends ConfigDataResource {}

    /** The prefixes of the remote locations in a value of {@code spring.config.import}. The rest may hold a password. */
    public static Stream<String> prefixesIn(String imports) {
        return Stream.of(imports.split("[,;]", -1))
                .map(location -> REMOTE.matcher(location.strip().replaceFirst("^optional:", "")))
                .filter(Matcher::lookingAt)
                .map(Matcher::group);
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public boolean isResolvable(ConfigDataLocationResolverContext context, ConfigDataLocation location) {
        return REMOTE.matcher(location.getValue()).lookingAt()
                && context.getBinder().bind(SKIP, Boolean.class).isBound();
    }

    @Override
    public List<Skipped> resolve(ConfigDataLocationResolverContext context, ConfigDataLocation location) {
        return List.of(new Skipped());
    }

    @Override
    public ConfigData load(ConfigDataLoaderContext context, Skipped resource) {
        return ConfigData.EMPTY;
    }
}
