package io.github.headgate.core.internal.signal;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Scope;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScopedStatesTest {
    private static ScopedStates<StringBuilder> states(ScopedStates<StringBuilder> old, Scope scope, String mark) {
        return ScopedStates.continuing(old, scope, () -> new StringBuilder(mark), state -> state.append(mark));
    }

    @Test
    void aPolicyHasOneStateFromTheStartAndKeepsIt() {
        ScopedStates<StringBuilder> states = states(null, Scope.POLICY, "1");
        states.retainServices(service -> false);
        assertThat(states.view(String::valueOf)).isEqualTo(Map.of("", "1"));
        assertThat(states.of("a")).isSameAs(states.of("b"));
    }

    @Test
    void aServiceHasItsOwnStateWhileItLives() {
        ScopedStates<StringBuilder> states = states(null, Scope.SERVICE, "1");
        states.of("a").append("a");
        states.of("b").append("b");
        assertThat(states.view(String::valueOf)).isEqualTo(Map.of("a", "1a", "b", "1b"));
        states.retainServices("b"::equals);
        assertThat(states.view(String::valueOf)).isEqualTo(Map.of("b", "1b"));
    }

    @Test
    void theNextGenerationUpdatesOldStatesUnlessTheScopeChanges() {
        ScopedStates<StringBuilder> first = states(null, Scope.SERVICE, "1");
        first.of("old");
        ScopedStates<StringBuilder> second = states(first, Scope.SERVICE, "2");
        second.of("new");
        assertThat(second.view(String::valueOf)).isEqualTo(Map.of("old", "12", "new", "2"));
        assertThat(states(second, Scope.POLICY, "3").view(String::valueOf)).isEqualTo(Map.of("", "3"));
    }
}
