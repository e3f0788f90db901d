package io.github.headgate.internal.directory;

import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.identity.HttpRequestView;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of one configuration. What the file says of a key or a name wins, and spares the directory a call.
 *
 * @param inFile by name
 * @param directory null if there is none
 */
public record ConsumerFinder(
        Map<String, FoundConsumer> inFile, @Nullable DirectoryCache directory) {

    public static final ConsumerFinder NONE = new ConsumerFinder(Map.of(), null);

    private static final CompletableFuture<FoundConsumer> NOBODY =
            CompletableFuture.completedFuture(FoundConsumer.NOBODY);

    /** The future never fails. Other requests may share it, so it must not be cancelled. */
    public CompletableFuture<FoundConsumer> byName(String name) {
        FoundConsumer listed = inFile.get(name);
        if (listed != null) {
            return CompletableFuture.completedFuture(listed);
        }
        return directory == null ? NOBODY : directory.byPrincipal(name).thenApply(this::unlessInFile);
    }

    /** As above, for a request whose API key, if it has one, is not in the file. */
    public CompletableFuture<FoundConsumer> byApiKey(HttpRequestView request) {
        String digest = directory == null ? null : request.apiKeyDigest();
        return directory == null || digest == null
                ? NOBODY
                : directory.byKey(digest, request).thenApply(this::unlessInFile);
    }

    /** For an operator, who knows a consumer's name and not its key. It blocks. */
    public FoundConsumer describe(String name) {
        FoundConsumer cached = directory == null || inFile.containsKey(name) ? null : directory.cachedByName(name);
        return cached != null ? cached : byName(name).join();
    }

    private FoundConsumer unlessInFile(FoundConsumer found) {
        return found.name() == null ? found : inFile.getOrDefault(found.name(), found);
    }
}
