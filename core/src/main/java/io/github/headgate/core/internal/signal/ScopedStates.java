package io.github.headgate.core.internal.signal;

import io.github.headgate.core.internal.policy.Scope;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One policy's states: one for each service, made on first use, or one in all under the empty name. */
public final class ScopedStates<S> {

    private final Scope scope;
    private final Map<String, S> byService = new ConcurrentHashMap<>();
    private volatile Supplier<S> factory;

    private ScopedStates(Scope scope, Supplier<S> factory) {
        this.scope = scope;
        this.factory = factory;
        if (scope == Scope.POLICY) {
            byService.put("", factory.get());
        }
    }

    /** Hands the previous configuration's states on, each updated, unless there are none or the scope has changed. */
    public static <S> ScopedStates<S> continuing(
            @Nullable ScopedStates<S> old, Scope scope, Supplier<S> factory, Consumer<S> update) {
        if (old == null || old.scope != scope) {
            return new ScopedStates<>(scope, factory);
        }
        old.reconfigure(factory, update);
        return old;
    }

    public S of(String service) {
        S state = byService.get(scope == Scope.POLICY ? "" : service);
        return state != null ? state : create(service);
    }

    // Shares a monitor with reconfigure, so that no state is left behind with old options.
    private synchronized S create(String service) {
        return byService.computeIfAbsent(service, absent -> factory.get());
    }

    private synchronized void reconfigure(Supplier<S> freshFactory, Consumer<S> update) {
        factory = freshFactory;
        byService.values().forEach(update);
    }

    public void retainServices(Predicate<String> alive) {
        if (scope == Scope.SERVICE) {
            byService.keySet().removeIf(alive.negate());
        }
    }

    public <V> Map<String, V> view(Function<S, V> describe) {
        Map<String, V> view = new TreeMap<>();
        byService.forEach((service, state) -> view.put(service, describe.apply(state)));
        return view;
    }
}
