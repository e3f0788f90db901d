package io.github.headgate.cli.internal.suggest;

import io.github.headgate.core.internal.policy.Window;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses a rung of each ladder, as low as the number of clients that may be touched allows. */
final class WindowChoice {

    private final List<Ladder> ladders;
    private final List<ClientNeeds.Group> groups;
    private final int[] chosen;

    /** Starts where nobody is touched, and lowers by one rung whichever window then touches the fewest, for as long as it may. */
    WindowChoice(List<Ladder> ladders, List<ClientNeeds.Group> groups, long mayTouch) {
        this.ladders = ladders;
        this.groups = groups;
        this.chosen = IntStream.range(0, ladders.size())
                .map(ladder -> groups.stream()
                        .mapToInt(group -> group.rungs.get(ladder))
                        .max()
                        .orElse(0))
                .toArray();
        for (int ladder = cheapest(mayTouch); ladder >= 0; ladder = cheapest(mayTouch)) {
            chosen[ladder]--;
        }
    }

    /** Of equal ones the longest, which holds a flood to the least. It is -1 if none can be lowered. */
    private int cheapest(long mayTouch) {
        int cheapest = -1;
        long fewest = mayTouch;
        for (int ladder = 0; ladder < chosen.length; ladder++) {
            int[] lowered = chosen.clone();
            long touched = --lowered[ladder] < 0
                    ? Long.MAX_VALUE
                    : touchedBy(lowered).mapToLong(group -> group.clients).sum();
            if (touched <= fewest) {
                cheapest = ladder;
                fewest = touched;
            }
        }
        return cheapest;
    }

    private Stream<ClientNeeds.Group> touchedBy(int[] rungs) {
        return groups.stream().filter(group -> group.isTouchedBy(rungs));
    }

    List<ClientNeeds.Group> touched() {
        return touchedBy(chosen).toList();
    }

    /** Without those that another makes needless. */
    List<Window> windows() {
        List<Window> all = IntStream.range(0, chosen.length)
                .mapToObj(ladder -> ladders.get(ladder).window(chosen[ladder]))
                .toList();
        return all.stream()
                .filter(window ->
                        all.stream().noneMatch(other -> !other.equals(window) && isAtLeastAsStrict(other, window)))
                .toList();
    }

    /** In both its burst and its rate. */
    private static boolean isAtLeastAsStrict(Window one, Window other) {
        return one.requests() <= other.requests()
                && one.requests() * other.per().toSeconds()
                        <= other.requests() * one.per().toSeconds();
    }
}
