package io.github.headgate.core.internal.traffic;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Groups requests into endpoints with no configuration, so that {@code /orders/17} and {@code /orders/18} are one.
 *
 * <p>A path segment is a variable if it looks like an identifier, or if its place has seen too many different names
 * and this one is rare. Memory and time are bounded whatever paths clients make up. Safe for any thread; a path that is
 * already known takes no lock and allocates nothing.
 */
public final class EndpointLearner {

    /** For a path that is only asked about, and so comes no closer to being shown. */
    public static final long NOBODY = 0;

    /** About 1 MB. The tree is then learned afresh; ids are hashes, so known endpoints get their old ones back. */
    private static final int MOST_NODES = 4096;

    /** Real APIs tell their endpoints apart within the first few segments. */
    private static final int MOST_SEGMENTS = 6;

    private static final int MOST_CHARACTERS = 256;

    /** A longer segment is a token, not a word. */
    private static final int LONGEST_NAME = 32;

    /** Enough for {@code v2}, {@code oauth2} and {@code base64}. */
    private static final int MOST_DIGITS_IN_A_NAME = 2;

    private static final Set<String> METHODS = Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS");

    private final long salt;
    private final Map<String, Map<String, PathNode>> roots = new ConcurrentHashMap<>();
    private final AtomicInteger nodes = new AtomicInteger();

    /** The salt should be secret, so that nobody can test guesses of a path against an endpoint's label. */
    public EndpointLearner(long salt) {
        this.salt = salt;
    }

    /**
     * Finds a request's endpoint, and learns from it.
     *
     * @param rawPath as it was sent, with no query
     * @param client a hash of who sent it, or {@link #NOBODY}
     */
    public Endpoint endpointOf(String route, String method, String rawPath, long client) {
        if (nodes.get() > MOST_NODES) {
            nodes.set(0);
            roots.clear();
        }
        PathNode node = root(route, METHODS.contains(method) ? method : "OTHER");
        int length = Math.min(rawPath.length(), MOST_CHARACTERS);
        int start = 0;
        for (int segments = 0; start < length && segments < MOST_SEGMENTS; ) {
            int end = start;
            while (end < length && rawPath.charAt(end) != '/') {
                end++;
            }
            if (end > start) {
                segments++;
                node = isIdentifier(rawPath, start, end)
                        ? node.variable()
                        : node.child(Hashes.of(salt, rawPath, start, end));
                if (client != NOBODY) {
                    node.endpoint().template.onSent(client, rawPath, start, end);
                }
            }
            start = end + 1;
        }
        return node.endpoint();
    }

    private PathNode root(String route, String method) {
        Map<String, PathNode> byMethod = roots.get(route);
        PathNode root = byMethod == null ? null : byMethod.get(method);
        if (root != null) {
            return root;
        }
        long id = Hashes.of(Hashes.of(salt, route, 0, route.length()), method, 0, method.length());
        return roots.computeIfAbsent(route, absent -> new ConcurrentHashMap<>())
                .computeIfAbsent(
                        method,
                        absent -> new PathNode(new Endpoint(id, route, method, new PathTemplate(null, "")), 0, nodes));
    }

    private static boolean isIdentifier(String path, int start, int end) {
        if (end - start > LONGEST_NAME || isDigit(path.charAt(start))) {
            return true;
        }
        int digits = 0;
        for (int i = start; i < end; i++) {
            digits += isDigit(path.charAt(i)) ? 1 : 0;
        }
        return digits > MOST_DIGITS_IN_A_NAME;
    }

    private static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }
}
