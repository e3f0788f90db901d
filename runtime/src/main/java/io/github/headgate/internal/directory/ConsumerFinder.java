package io.github.headgate.internal.directory;

import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.identity.Identity;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The consumers of one configuration. What the file says of a key or a name wins, and spares the directory a call.
 *
 * @param inFile by name
 * @param directory null if there is none
 */
public record ConsumerFinder(
        Map<String, FoundConsumer> inFile,
        @Nullable DirectoryCache directory,
        @Nullable String groupClaim,
        Clock clock) {

    private static final CompletableFuture<FoundConsumer> NOBODY =
            CompletableFuture.completedFuture(FoundConsumer.NOBODY);

    /** For a principal. The future never fails. Other requests may share it, so it must not be cancelled. */
    public CompletableFuture<FoundConsumer> byName(Identity identity) {
        return find(Objects.requireNonNull(identity.consumer()), DirectoryCache::byPrincipal)
                .thenCompose(found -> withGroup(found, identity));
    }

    /** As above, for a request with no principal. */
    public CompletableFuture<FoundConsumer> byApiKey(HttpRequestView request) {
        String owner = request.ownerOfApiKey();
        if (owner != null) {
            return byName(Identity.named(owner));
        }
        String digest = directory == null ? null : request.apiKeyDigest();
        return directory == null || digest == null
                ? NOBODY
                : directory
                        .byKey(digest, request)
                        .thenCompose(found -> withGroup(unlessInFile(found), Identity.ANONYMOUS));
    }

    /** For an operator, who knows a consumer's name and not its key. It blocks. */
    public FoundConsumer describe(Identity identity) {
        String name = Objects.requireNonNull(identity.consumer());
        FoundConsumer cached = directory == null || inFile.containsKey(name) ? null : directory.lastByName(name);
        FoundConsumer found = cached != null
                ? cached
                : find(name, DirectoryCache::byPrincipal).join();
        FoundConsumer group = found.name() != null
                ? found
                : find(name, DirectoryCache::byGroup).join();
        return withGroup(group.name() != null ? group : found, identity).join();
    }

    /** What the file or the directory last said of these consumers and their groups, with no call to the directory. It blocks. */
    public Map<String, FoundConsumer> lastKnown(Set<String> names) {
        Map<String, FoundConsumer> members = listedOrStored(names);
        Map<String, FoundConsumer> groups = listedOrStored(members.values().stream()
                .flatMap(member -> Stream.ofNullable(groupOf(member)))
                .collect(Collectors.toSet()));
        members.replaceAll((name, member) -> {
            String group = groupOf(member);
            return group == null ? member : join(member, group, groups.getOrDefault(group, FoundConsumer.NOBODY));
        });
        return members;
    }

    private Map<String, FoundConsumer> listedOrStored(Set<String> names) {
        Map<String, FoundConsumer> found = new HashMap<>();
        names.forEach(name -> Optional.ofNullable(inFile.get(name)).ifPresent(listed -> found.put(name, listed)));
        if (directory != null) {
            found.putAll(directory.storedByName(
                    names.stream().filter(name -> !found.containsKey(name)).toList()));
        }
        return found;
    }

    private static @Nullable String groupOf(FoundConsumer member) {
        return member.settings() == null ? null : member.settings().group();
    }

    private CompletableFuture<FoundConsumer> find(
            String name, BiFunction<DirectoryCache, String, CompletableFuture<FoundConsumer>> lookUp) {
        FoundConsumer listed = inFile.get(name);
        if (listed != null) {
            return CompletableFuture.completedFuture(listed);
        }
        return directory == null ? NOBODY : lookUp.apply(directory, name).thenApply(this::unlessInFile);
    }

    private FoundConsumer unlessInFile(FoundConsumer found) {
        return found.name() == null ? found : inFile.getOrDefault(found.name(), found);
    }

    private CompletableFuture<FoundConsumer> withGroup(FoundConsumer member, Identity identity) {
        if (hasExpired(member)) {
            return CompletableFuture.completedFuture(FoundConsumer.UNKNOWN);
        }
        String stated = groupOf(member);
        String name = stated != null || groupClaim == null ? stated : identity.onlyValueOf(groupClaim);
        return name == null
                ? CompletableFuture.completedFuture(member)
                : find(name, DirectoryCache::byGroup).thenApply(group -> join(member, name, group));
    }

    /** A group that is known covers a member that is not. */
    private FoundConsumer join(FoundConsumer member, String groupName, FoundConsumer group) {
        if (hasExpired(group)) {
            return FoundConsumer.UNKNOWN;
        }
        return new FoundConsumer(
                member.name(),
                member.settings(),
                member.failed() || group.result() == FoundConsumer.Result.NOT_LISTED ? member.result() : group.result(),
                group.name() != null ? group : new FoundConsumer(groupName, null, group.result(), null));
    }

    private boolean hasExpired(FoundConsumer found) {
        Instant expires = found.settings() == null ? null : found.settings().expires();
        return expires != null && !clock.instant().isBefore(expires);
    }
}
