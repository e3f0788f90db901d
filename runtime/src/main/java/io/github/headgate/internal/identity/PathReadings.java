package io.github.headgate.internal.identity;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.server.PathContainer;

/**
 * The resources that a path may stand for. The gateway forwards a path as it came, and servers normalise it differently:
 * nginx decodes {@code %2F} and keeps {@code ;x}, Tomcat drops {@code ;x} before it resolves {@code ..}, Windows takes a
 * backslash for a slash, and a plain RFC 3986 server resolves {@code ..} without merging slashes.
 */
public final class PathReadings {

    private static final Pattern AMBIGUOUS = Pattern.compile("//|/\\.\\.?(?:/|$)|[;\\\\]|%(?:2[EeFf]|5[Cc])");
    private static final Pattern ENCODED_DOT = Pattern.compile("%2[Ee]");
    private static final Pattern ENCODED_SLASH = Pattern.compile("%2[Ff]");
    private static final Pattern BACKSLASH = Pattern.compile("\\\\|%5[Cc]");
    private static final Pattern PARAMETERS = Pattern.compile(";[^/]*");
    private static final Pattern SLASHES = Pattern.compile("//+");
    private static final Pattern DOT_SEGMENT =
            Pattern.compile("(?i)(?:[/\\\\]|%2f|%5c)(?:\\.|%2e){1,2}(?:[/\\\\;]|%2f|%5c|$)");

    /** In segments. A route may strip them, and a {@code ..} then cannot climb above what is left. */
    private static final int LONGEST_STRIPPED_PREFIX = 2;

    private PathReadings() {}

    /** The gateway's own reading first. An ordinary path has no other. */
    public static List<PathContainer> of(PathContainer path) {
        if (!AMBIGUOUS.matcher(path.value()).find()) {
            return List.of(path);
        }
        Set<String> texts =
                new LinkedHashSet<>(List.of(ENCODED_DOT.matcher(path.value()).replaceAll(".")));
        // A semicolon that is kept is encoded, so that the gateway's parser leaves it in its segment.
        texts = texts.stream()
                .flatMap(text -> Stream.of(PARAMETERS.matcher(text).replaceAll(""), text.replace(";", "%3B")))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        addEach(texts, text -> ENCODED_SLASH.matcher(text).replaceAll("/"));
        addEach(texts, text -> BACKSLASH.matcher(text).replaceAll("/"));
        addEach(texts, PathReadings::mergeSlashes);
        for (String text : List.copyOf(texts)) {
            for (int prefix = 0; prefix <= (text.contains("..") ? LONGEST_STRIPPED_PREFIX : 0); prefix++) {
                texts.add(mergeSlashes(resolveDots(text, prefix)));
            }
        }
        texts.remove(path.value());
        return Stream.concat(Stream.of(path), texts.stream().map(PathContainer::parsePath))
                .toList();
    }

    /** Whether a server might resolve a {@code .} or {@code ..} in the path, and so give its segments other places. */
    public static boolean hasDotSegment(PathContainer path) {
        return DOT_SEGMENT.matcher(path.value()).find();
    }

    /** Whether a server might split a segment of the path that the gateway takes for one. */
    static boolean hasOtherSeparator(PathContainer path) {
        return ENCODED_SLASH.matcher(path.value()).find()
                || BACKSLASH.matcher(path.value()).find();
    }

    private static void addEach(Set<String> texts, UnaryOperator<String> step) {
        texts.addAll(texts.stream().map(step).toList());
    }

    private static String mergeSlashes(String path) {
        return SLASHES.matcher(path).replaceAll("/");
    }

    /** As in RFC 3986, section 5.2.4, in which a {@code ..} at the root is dropped. The root follows the prefix. */
    private static String resolveDots(String path, int prefix) {
        Deque<String> kept = new ArrayDeque<>();
        String[] segments = path.split("/", -1);
        for (int i = 1; i < segments.length; i++) {
            if (segments[i].equals("..")) {
                if (kept.size() > prefix) {
                    kept.pollLast();
                }
            } else if (!segments[i].equals(".")) {
                kept.addLast(segments[i]);
            }
        }
        return "/" + String.join("/", kept);
    }
}
