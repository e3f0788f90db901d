package io.github.headgate.internal.routing;

import io.github.headgate.internal.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finds the listeners that a request came in through. */
public final class ListenerMatcher {

    private final List<Settings.Listener> anyHost = new ArrayList<>();
    private final Map<String, List<Settings.Listener>> byHost = new HashMap<>();

    private final List<String> names;

    public ListenerMatcher(List<Settings.Listener> listeners) {
        names = listeners.stream().map(Settings.Listener::name).toList();
        for (Settings.Listener listener : listeners) {
            if (listener.hosts().isEmpty()) {
                anyHost.add(listener);
            }
            listener.hosts()
                    .forEach(host -> byHost.computeIfAbsent(host, none -> new ArrayList<>())
                            .add(listener));
        }
    }

    public List<String> names() {
        return names;
    }

    /** Those that name the host come first. */
    public List<String> at(int port, String host) {
        String name = (host.endsWith(".") ? host.substring(0, host.length() - 1) : host).toLowerCase(Locale.ROOT);
        List<String> found = new ArrayList<>();
        for (List<Settings.Listener> candidates : List.of(byHost.getOrDefault(name, List.of()), anyHost)) {
            for (Settings.Listener listener : candidates) {
                if (listener.port() == null || listener.port() == port) {
                    found.add(listener.name());
                }
            }
        }
        return found;
    }
}
