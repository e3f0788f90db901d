package io.github.headgate.internal.identity;

import io.github.headgate.core.internal.admission.ConditionMatch;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Patterns as the gateway's {@code Path} predicate takes them, of which any may match. Immutable. */
public final class PathPatterns {

    private static final Pattern MANY_SEGMENTS = Pattern.compile("\\*\\*|\\{\\*.*");

    private final List<PathPattern> exact;

    /** Express, IIS and others ignore letter case, so that is one more reading of every path. */
    private final List<PathPattern> inAnyCase;

    /** @param basePath such as {@code spring.webflux.base-path}, which the predicate also puts first */
    public PathPatterns(List<String> patterns, String basePath, boolean ignoreCase) {
        this.inAnyCase = compile(patterns, basePath, false);
        this.exact = ignoreCase ? inAnyCase : compile(patterns, basePath, true);
    }

    private static List<PathPattern> compile(List<String> patterns, String basePath, boolean caseSensitive) {
        PathPatternParser parser = new PathPatternParser();
        parser.setCaseSensitive(caseSensitive);
        return patterns.stream()
                .map(pattern -> parser.parse(basePath + parser.initFullPathPattern(pattern)))
                .toList();
    }

    public boolean isEmpty() {
        return exact.isEmpty();
    }

    public ConditionMatch match(List<PathContainer> readings) {
        boolean some = false;
        boolean every = true;
        for (PathContainer reading : readings) {
            boolean matches = matches(inAnyCase, reading);
            some |= matches;
            every = every && matches && matches(exact, reading);
        }
        return some && !every ? ConditionMatch.SOME_READINGS : ConditionMatch.of(some);
    }

    /** With no other reading. */
    public boolean matchAsSent(PathContainer path) {
        return exact.stream().anyMatch(pattern -> pattern.matches(path));
    }

    /** A trailing slash is optional, in the path as in the pattern. */
    private static boolean matches(List<PathPattern> patterns, PathContainer path) {
        int elements = path.elements().size();
        boolean trailingSlash = elements > 1 && path.elements().get(elements - 1) instanceof PathContainer.Separator;
        for (PathPattern pattern : patterns) {
            if (pattern.matches(path)
                    || (trailingSlash && pattern.matches(path.subPath(0, elements - 1)))
                    || (pattern.getPatternString().endsWith("/")
                            && pattern.matches(PathContainer.parsePath(path.value() + "/")))) {
                return true;
            }
        }
        return false;
    }

    /** Whether a pattern matches all, some or none of the paths that a route's pattern takes. In doubt, it is some. */
    static ConditionMatch overlap(String pattern, String routes) {
        String[] own = StringUtils.tokenizeToStringArray(pattern, "/");
        String[] other = StringUtils.tokenizeToStringArray(routes, "/");
        ConditionMatch match = ConditionMatch.EVERY_READING;
        for (int i = 0; i < Math.max(own.length, other.length); i++) {
            if (i == own.length - 1 && MANY_SEGMENTS.matcher(own[i]).matches()) {
                return match;
            } else if ((i < own.length && MANY_SEGMENTS.matcher(own[i]).matches())
                    || (i < other.length && MANY_SEGMENTS.matcher(other[i]).matches())) {
                return ConditionMatch.SOME_READINGS;
            } else if (i >= own.length || i >= other.length) {
                return ConditionMatch.NO_READING;
            } else if (!own[i].equals(other[i]) && !own[i].matches("\\*|\\{\\w+}")) {
                boolean wildcard = (own[i] + other[i]).matches(".*[*?{].*");
                match = match.and(
                        wildcard ? ConditionMatch.SOME_READINGS : ConditionMatch.of(own[i].equalsIgnoreCase(other[i])));
            }
            if (match == ConditionMatch.NO_READING) {
                return match;
            }
        }
        return match;
    }
}
