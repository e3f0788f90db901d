package io.github.headgate.internal.directory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.headgate.core.internal.memory.Heap;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.fleet.StoredAnswers;
import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.spi.ConsumerDirectory;
import io.github.headgate.spi.ConsumerProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Answers from memory where it can, and outlives reloads. Safe for any thread, and no future that it gives ever fails.
 *
 * <p>A consumer that was found stays until the directory says that it is gone, so it works through any outage. Keys that
 * nobody owns have a cache of their own, and so cannot push it out.
 */
public final class DirectoryCache implements AutoCloseable {

    private static final int BYTES_OF_A_CONSUMER = 330;
    private static final int BYTES_OF_AN_UNKNOWN_KEY = 270;
    private static final int BYTES_OF_SETTINGS = 350;

    /** A principal's name counts as one more entry for each time that it has this many characters. */
    private static final int LONG_ID = 128;

    /** How soon a key that was unknown, or whose look-up failed, is asked for again, if {@code cache} is not shorter. */
    private static final Duration RETRY = Duration.ofSeconds(5);

    /** A first look-up that failed leaves a request with nothing, so it is repeated sooner. */
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);

    /** A busy consumer is looked up again at this share of {@code cache}, so that none of its requests waits. */
    private static final double REFRESH_AHEAD = 0.9;

    /** How long a request waits to learn whether an expired answer still holds. It then goes on with that answer. */
    private static final long REFRESH_WAIT_MILLIS = 200;

    /** Principals and groups share the caches with the digests of keys, which never start with these. */
    private static final String PRINCIPAL = "@";

    private static final String GROUP = "&";

    /** Each answer is stored under its consumer's name too, since the directory cannot be asked by that. */
    private static final String NAME = "=";

    /** Of a consumer that an operator looks up by name. */
    private static final int MOST_KEYS_ASKED = 8;

    private static final Set<Integer> BAD_QUESTION = Set.of(400, 422, 501);

    /**
     * What the running configuration says.
     *
     * @param knowsPrincipals whether the directory is known beforehand to answer for them
     */
    public record Source(ConsumerDirectory directory, boolean knowsPrincipals, Duration cache, Set<String> policies) {}

    /** Look-ups with a share of their own, so that a flood from their client's address does not hold them up. */
    private enum Share {
        REFRESHES,
        KEYS_THAT_CAME_BACK
    }

    /** @param askAt when the directory may be asked again, after a failure */
    private record Entry(CompletableFuture<FoundConsumer> answer, long answeredAt, long askAt) {}

    private final Ticker ticker;
    private final DirectoryStatistics statistics;
    private final MissBudget budget;
    private final DirectoryCalls calls = new DirectoryCalls();
    private final KnownConsumers stored = new KnownConsumers();
    private final Cache<String, Entry> known;
    private final Cache<String, Entry> unknown = cacheOf(Heap.cacheSize(100_000, BYTES_OF_AN_UNKNOWN_KEY));

    /** What the requests that share a look-up wait for. */
    private final Map<String, CompletableFuture<FoundConsumer>> underWay = new ConcurrentHashMap<>();

    /** Most consumers are on one of a few plans with nothing of their own, and can share one object. */
    private final Cache<ConsumerSettings, ConsumerSettings> sharedSettings = Caffeine.newBuilder()
            .maximumSize(Heap.cacheSize(100_000, BYTES_OF_SETTINGS))
            .build();

    /** The kinds of name, principals or groups, of which the directory has known one. Many know only keys. */
    private final Set<String> kindsKnown = ConcurrentHashMap.newKeySet();

    private volatile Source source;

    public DirectoryCache(Source source, int mostConsumers, Ticker ticker) {
        this.source = source;
        this.ticker = ticker;
        this.statistics = new DirectoryStatistics(ticker);
        this.budget = new MissBudget(ticker);
        this.known = cacheOf(Heap.largeCacheSize(mostConsumers, BYTES_OF_A_CONSUMER));
    }

    private static Cache<String, Entry> cacheOf(int entries) {
        return Caffeine.newBuilder()
                .maximumWeight(entries)
                .<String, Entry>weigher((id, entry) -> 1 + id.length() / LONG_ID)
                .build();
    }

    public void follow(Source fresh, int mostConsumers) {
        source = fresh;
        known.policy().eviction().orElseThrow().setMaximum(Heap.largeCacheSize(mostConsumers, BYTES_OF_A_CONSUMER));
    }

    /** Has the answers outlast a restart. {@code directory} tells them from another's in the same store. */
    public void keepIn(StoredAnswers store, String directory) {
        stored.keepIn(store, directory);
    }

    public DirectoryStatistics statistics() {
        return statistics;
    }

    public long cachedConsumers() {
        return known.estimatedSize();
    }

    CompletableFuture<FoundConsumer> byPrincipal(String name) {
        return find(PRINCIPAL + name, null)
                .thenApply(found -> found.result() == FoundConsumer.Result.NOT_LISTED
                                && (source.knowsPrincipals() || kindsKnown.contains(PRINCIPAL))
                        ? FoundConsumer.UNKNOWN
                        : found);
    }

    CompletableFuture<FoundConsumer> byGroup(String name) {
        return find(GROUP + name, null);
    }

    CompletableFuture<FoundConsumer> byKey(String digest, Caller caller) {
        return find(digest, caller);
    }

    /** The stored answers with these names, from any instance. It blocks. */
    Map<String, FoundConsumer> storedByName(Collection<String> names) {
        return stored.recallAll(names.stream().map(name -> NAME + name).toList()).values().stream()
                .filter(profile -> source.policies().containsAll(profile.policies()))
                .collect(Collectors.toMap(ConsumerProfile::name, this::consumerOf));
    }

    /** What a request of this consumer would find now, or else the stored answer. It visits every entry, and it blocks. */
    @Nullable
    FoundConsumer lastByName(String name) {
        return cachedIdsOf(name).stream()
                .map(id -> find(id, null).join())
                .filter(found -> name.equals(found.name()))
                .findFirst()
                .orElseGet(() -> storedByName(List.of(name)).get(name));
    }

    /** It may visit every entry. */
    public boolean isCached(String name) {
        return entriesOf(name).findAny().isPresent();
    }

    private Stream<Map.Entry<String, Entry>> entriesOf(String name) {
        return known.asMap().entrySet().stream()
                .filter(entry -> name.equals(entry.getValue().answer().join().name()));
    }

    /** The most recently answered first. */
    private List<String> cachedIdsOf(String name) {
        return entriesOf(name)
                .sorted(Comparator.comparingLong(entry -> -entry.getValue().answeredAt()))
                .limit(MOST_KEYS_ASKED)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** @param caller null for a principal or a group, which cannot be made up */
    private CompletableFuture<FoundConsumer> find(String id, @Nullable Caller caller) {
        long now = ticker.read();
        Entry found = known.getIfPresent(id);
        if (found != null) {
            return refreshIfOld(id, found, now);
        }
        Entry missed = unknown.getIfPresent(id);
        if (missed != null && stillHolds(missed, now)) {
            return missed.answer();
        }
        CompletableFuture<FoundConsumer> shared = underWay.get(id);
        if (shared != null) {
            return shared;
        }
        String address = caller == null ? null : caller.address();
        if (missed != null && !missed.answer().join().failed()) {
            return address == null ? refreshIfOld(id, missed, now) : lookUpStranger(id, address);
        }
        return recall(id).thenCompose(last -> {
            restore(id, last);
            Entry latest = known.getIfPresent(id);
            return latest == null ? lookUpStranger(id, address) : refreshIfOld(id, latest, ticker.read());
        });
    }

    /** That the directory knows principals is stored as the answer for an empty name, and so outlasts a restart. */
    private CompletableFuture<@Nullable ConsumerProfile> recall(String id) {
        if (!id.startsWith(PRINCIPAL) || kindsKnown.contains(PRINCIPAL)) {
            return stored.recall(id);
        }
        return stored.recall(id).thenCombine(stored.recall(PRINCIPAL), (last, any) -> {
            if (any != null) {
                kindsKnown.add(PRINCIPAL);
            }
            return last;
        });
    }

    /** A stored answer counts as expired, so that the directory is asked at once whether it still holds. */
    private void restore(String id, @Nullable ConsumerProfile last) {
        if (last != null && source.policies().containsAll(last.policies())) {
            long now = ticker.read();
            CompletableFuture<FoundConsumer> answer = CompletableFuture.completedFuture(consumerOf(last));
            known.asMap().putIfAbsent(id, new Entry(answer, now - source.cache().toNanos(), now));
        }
    }

    /** @param address null for a principal */
    private CompletableFuture<FoundConsumer> lookUpStranger(String id, @Nullable String address) {
        if (address == null) {
            return lookUp(id, id, null, null, () -> true);
        }
        if (budget.allows(address)) {
            return lookUp(id, address, null, address, () -> budget.allows(address));
        } else if (budget.allowsRetry(id)) {
            return lookUp(id, Share.KEYS_THAT_CAME_BACK, null, null, () -> true);
        }
        statistics.failed(new DirectoryCalls.NotSentException());
        return CompletableFuture.completedFuture(FoundConsumer.FAILED);
    }

    /** During a flood, a key stays unknown for as long as {@code cache} allows, which leaves the budget to new ones. */
    private boolean stillHolds(Entry missed, long now) {
        return now - missed.askAt() < 0
                || (!missed.answer().join().failed()
                        && now - missed.answeredAt() < source.cache().toNanos()
                        && !budget.isPlentiful());
    }

    private CompletableFuture<FoundConsumer> refreshIfOld(String id, Entry last, long now) {
        long age = now - last.answeredAt();
        long cache = source.cache().toNanos();
        if (age < cache * REFRESH_AHEAD || now - last.askAt() < 0) {
            return last.answer();
        }
        // While the directory fails, its callers are held to the budget, and no request waits for it.
        boolean failing = statistics.problem() != null;
        if (failing && !budget.isPlentiful()) {
            return last.answer();
        }
        CompletableFuture<FoundConsumer> fresh =
                lookUp(id, Share.REFRESHES, last, null, () -> statistics.problem() == null || budget.isPlentiful());
        return age < cache || failing ? last.answer() : fresh;
    }

    /**
     * @param holder whose share of the look-ups it comes out of
     * @param last the answer to go on with if the directory is slow or fails
     * @param blamed the address to charge if nobody is found
     */
    private CompletableFuture<FoundConsumer> lookUp(
            String id, Object holder, @Nullable Entry last, @Nullable String blamed, BooleanSupplier stillWanted) {
        CompletableFuture<FoundConsumer> result = new CompletableFuture<>();
        CompletableFuture<FoundConsumer> shared = underWay.putIfAbsent(id, result);
        if (shared != null) {
            return shared;
        }
        if (last != null) {
            Schedulers.parallel()
                    .schedule(() -> result.complete(last.answer().join()), REFRESH_WAIT_MILLIS, TimeUnit.MILLISECONDS);
        }
        Source asked = source;
        calls.run(
                holder,
                !(asked.directory() instanceof HttpDirectory.AtUrl),
                stillWanted,
                () -> ask(asked, id),
                (profile, failure) -> {
                    FoundConsumer answer =
                            failure == null ? onAnswer(id, profile, blamed) : onFailure(id, last, failure, blamed);
                    underWay.remove(id);
                    result.complete(answer);
                });
        return result;
    }

    private Mono<ConsumerProfile> ask(Source asked, String id) {
        String kind = id.substring(0, 1);
        Mono<ConsumerProfile> answer = switch (kind) {
            case PRINCIPAL -> unlessUnsupported(kind, asked.directory().findByPrincipal(id.substring(1)));
            case GROUP -> unlessUnsupported(kind, asked.directory().findGroup(id.substring(1)));
            default -> asked.directory().findByKey(id);
        };
        return answer.doOnNext(profile -> {
            for (String policy : profile.policies()) {
                if (!asked.policies().contains(policy)) {
                    throw new MalformedAnswerException("consumer " + MalformedAnswerException.quoted(profile.name())
                            + " names the unknown policy " + MalformedAnswerException.quoted(policy));
                }
            }
        });
    }

    /** A directory of keys alone may refuse any other question as a bad request. That is no failure. */
    private Mono<ConsumerProfile> unlessUnsupported(String kind, Mono<ConsumerProfile> answer) {
        return answer.doOnNext(found -> {
                    kindsKnown.add(kind);
                    stored.note(kind, ConsumerProfile.of(kind), false);
                })
                .onErrorComplete(failure -> !kindsKnown.contains(kind)
                        && failure instanceof ResponseStatusException refusal
                        && BAD_QUESTION.contains(refusal.getStatusCode().value()));
    }

    private FoundConsumer onAnswer(String id, @Nullable ConsumerProfile profile, @Nullable String blamed) {
        statistics.answered(profile != null);
        Entry revoked = profile == null ? known.getIfPresent(id) : null;
        stored.note(id, profile, revoked != null);
        if (profile == null) {
            if (revoked != null) {
                ConsumerProfile last = expired(revoked.answer().join());
                stored.note(NAME + last.name(), last, true);
            }
            if (blamed != null) {
                budget.charge(blamed);
            }
            unknown.put(id, entry(FoundConsumer.NOBODY, RETRY));
            known.invalidate(id);
            return FoundConsumer.NOBODY;
        }
        stored.note(NAME + profile.name(), profile, false);
        FoundConsumer found = consumerOf(profile);
        known.put(id, entry(found, Duration.ZERO));
        unknown.invalidate(id);
        return found;
    }

    /** So that its past usage keeps its plan, and a look-up knows that it is gone. */
    private static ConsumerProfile expired(FoundConsumer found) {
        ConsumerSettings own = Objects.requireNonNull(found.settings());
        return new ConsumerProfile(
                Objects.requireNonNull(found.name()),
                own.policies(),
                own.zone(),
                own.anchor(),
                own.limits(),
                own.scale(),
                own.group(),
                Instant.EPOCH);
    }

    private FoundConsumer consumerOf(ConsumerProfile profile) {
        ConsumerSettings settings = new ConsumerSettings(
                profile.policies(),
                profile.zone(),
                profile.anchor(),
                profile.limits(),
                profile.scale(),
                profile.group(),
                profile.expires());
        return FoundConsumer.known(profile.name(), sharedSettings.get(settings, same -> same));
    }

    private FoundConsumer onFailure(String id, @Nullable Entry last, Throwable failure, @Nullable String blamed) {
        statistics.failed(failure);
        boolean sent = !(failure instanceof DirectoryCalls.NotSentException);
        if (sent && (blamed != null || last != null)) {
            budget.charge(null);
        }
        if (last == null) {
            if (sent) {
                unknown.put(id, entry(FoundConsumer.FAILED, FIRST_RETRY));
            }
            return FoundConsumer.FAILED;
        }
        FoundConsumer kept = last.answer().join();
        (kept.name() == null ? unknown : known).put(id, new Entry(last.answer(), last.answeredAt(), nextAsk(RETRY)));
        return kept;
    }

    private Entry entry(FoundConsumer answer, Duration quiet) {
        return new Entry(CompletableFuture.completedFuture(answer), ticker.read(), nextAsk(quiet));
    }

    private long nextAsk(Duration quiet) {
        return ticker.read() + Math.min(quiet.toNanos(), source.cache().toNanos());
    }

    @Override
    public void close() {
        calls.close();
        stored.close();
    }
}
