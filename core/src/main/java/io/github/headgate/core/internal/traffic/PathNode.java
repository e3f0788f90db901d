package io.github.headgate.core.internal.traffic;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One prefix of a path template, and the segments that have followed it.
 *
 * <p>At first each name gets a child of its own. Once there are too many, the place is taken for a variable, such as a
 * user name or a slug, and only frequent names keep or win a child. So made-up paths cannot merge real endpoints.
 *
 * <p>Children are replaced as a whole under this node's monitor and read without it. The counts are not guarded: a
 * lost update only delays learning.
 */
final class PathNode {

    /** Few APIs have more fixed names in one place. */
    private static final int MOST_NAMES = 32;

    /** A name that is one of thousands seldom comes this often before the place overflows. */
    private static final int FREQUENT = 8;

    /** A name wins a child if it outnumbers the others in its ballot, which takes about a sixteenth of the traffic. */
    private static final int BALLOTS = 16;

    private final Endpoint endpoint;
    private final long name;
    private final AtomicInteger nodes;
    private volatile List<PathNode> named = List.of();
    private volatile @Nullable PathNode variable;

    /** Null until the place overflows. */
    private volatile @Nullable List<Ballot> ballots;

    private int hits;

    /** Boyer and Moore's majority vote. */
    private static final class Ballot {
        private long leader;
        private int lead;

        boolean elects(long name) {
            if (lead <= 0) {
                leader = name;
            }
            lead += leader == name ? 1 : -1;
            if (lead < FREQUENT) {
                return false;
            }
            lead = 0;
            return true;
        }
    }

    PathNode(Endpoint endpoint, long name, AtomicInteger nodes) {
        this.endpoint = endpoint;
        this.name = name;
        this.nodes = nodes;
        nodes.incrementAndGet();
    }

    Endpoint endpoint() {
        return endpoint;
    }

    PathNode child(long segment) {
        PathNode known = find(segment);
        if (known != null) {
            return known;
        }
        List<Ballot> voting = ballots;
        boolean deserved = voting == null
                || (named.size() < MOST_NAMES
                        && voting.get(Math.floorMod(segment, BALLOTS)).elects(segment));
        return deserved ? add(segment) : variable();
    }

    PathNode variable() {
        PathNode known = variable;
        return known != null ? known : addVariable();
    }

    private @Nullable PathNode find(long segment) {
        List<PathNode> children = named;
        for (int i = 0; i < children.size(); i++) {
            PathNode child = children.get(i);
            if (child.name == segment) {
                // Stops counting, so that busy threads do not fight over a cache line.
                if (child.hits < FREQUENT) {
                    child.hits++;
                }
                return child;
            }
        }
        return null;
    }

    private synchronized PathNode add(long segment) {
        PathNode known = find(segment);
        if (known != null) {
            return known;
        }
        if (named.size() < MOST_NAMES) {
            PathNode child = newChild(segment, null);
            named = Stream.concat(named.stream(), Stream.of(child)).toList();
            return child;
        }
        if (ballots == null) {
            named = named.stream().filter(child -> child.hits >= FREQUENT).toList();
            ballots = Stream.generate(Ballot::new).limit(BALLOTS).toList();
        }
        return variable();
    }

    private synchronized PathNode addVariable() {
        PathNode child = variable;
        if (child == null) {
            child = newChild(0, "*");
            variable = child;
        }
        return child;
    }

    private PathNode newChild(long segment, @Nullable String text) {
        return new PathNode(endpoint.below(segment, text), segment, nodes);
    }
}
