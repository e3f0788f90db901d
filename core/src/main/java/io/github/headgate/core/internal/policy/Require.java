package io.github.headgate.core.internal.policy;

import java.time.Duration;

final class Require {

    private Require() {}

    static void that(boolean holds, String rule) {
        if (!holds) {
            throw new IllegalArgumentException(rule);
        }
    }

    static void positive(Duration value, String name) {
        that(value.compareTo(Duration.ZERO) > 0, name + " must be positive");
    }
}
