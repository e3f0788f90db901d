package io.github.headgate.internal.reload;

import io.github.headgate.core.policy.Ticker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tells when files have changed and then been still. It compares attributes and follows links, because a ConfigMap's
 * swap of links, or an edit on a network disk, sends no event for the file.
 */
public final class FileStamps {

    private static final Duration STILL_FOR = Duration.ofSeconds(2);

    private static final Set<String> MISSING = Set.of();
    private static final Set<String> UNREAD = Set.of("unread");

    private final Ticker ticker;
    private final Map<Path, Set<String>> asRead = new HashMap<>();
    private Map<Path, Set<String>> seen = Map.of();
    private long seenSince;

    public FileStamps(Ticker ticker) {
        this.ticker = ticker;
    }

    /** The file need not exist. A folder stands for all that is in it. */
    void watch(Path file) {
        asRead.computeIfAbsent(file, FileStamps::stampOf);
    }

    boolean isWatched(Path file) {
        return asRead.containsKey(file);
    }

    void markRead() {
        asRead.putAll(now());
    }

    public void markUnread() {
        asRead.replaceAll((file, stamp) -> UNREAD);
    }

    /** Whether a file has changed since it was read, and all have been still for two seconds. */
    public boolean haveSettled() {
        return areAsLastSeen() && !seen.equals(asRead) && ticker.read() - seenSince >= STILL_FOR.toNanos();
    }

    public boolean areAsLastSeen() {
        Map<Path, Set<String>> before = seen;
        seen = now();
        if (!seen.equals(before)) {
            seenSince = ticker.read();
        }
        return seen.equals(before);
    }

    private Map<Path, Set<String>> now() {
        Map<Path, Set<String>> stamps = new HashMap<>();
        asRead.keySet().forEach(file -> stamps.put(file, stampOf(file)));
        return stamps;
    }

    private static Set<String> stampOf(Path fileOrFolder) {
        if (!Files.exists(fileOrFolder)) {
            return MISSING;
        }
        try (Stream<Path> files = Files.walk(fileOrFolder, FileVisitOption.FOLLOW_LINKS)) {
            Set<String> stamp = new HashSet<>();
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                BasicFileAttributes has = Files.readAttributes(file, BasicFileAttributes.class);
                stamp.add(file.toRealPath() + " " + has.fileKey() + " " + has.size() + " " + has.lastModifiedTime()
                        + " " + Files.isReadable(file));
            }
            return stamp;
        } catch (IOException | UncheckedIOException goneMeanwhile) {
            return MISSING;
        }
    }
}
