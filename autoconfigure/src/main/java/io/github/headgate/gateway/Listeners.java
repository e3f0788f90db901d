package io.github.headgate.gateway;

import io.github.headgate.internal.routing.ListenerMatcher;
import java.util.List;

/** Finds the listeners that a request came in through. */
public final class Listeners {

    private final ListenerMatcher matcher;

    Listeners(ListenerMatcher matcher) {
        this.matcher = matcher;
    }

    public List<String> names() {
        return matcher.names();
    }

    /** Those that name the host come first. */
    public List<String> at(int port, String host) {
        return matcher.at(port, host);
    }
}
