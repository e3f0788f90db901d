package io.github.headgate.benchmarks.micro;

import java.util.function.DoublePredicate;

/** What a figure is held to. */
record Target(String text, DoublePredicate test) {

    static final Target NONE = new Target("", figure -> true);

    static Target atLeast(double bound) {
        return new Target(">= " + bound, figure -> figure >= bound);
    }

    static Target atMost(double bound) {
        return new Target("<= " + bound, figure -> figure <= bound);
    }
}
