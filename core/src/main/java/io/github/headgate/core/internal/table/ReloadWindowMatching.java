package io.github.headgate.core.internal.table;

import java.time.Duration;
import java.util.Arrays;

/** Decides which old window each window of a changed rule continues: by {@code per}, then by position. */
public final class ReloadWindowMatching {

    private ReloadWindowMatching() {}

    /** For each fresh window the index of an old one, or {@link OpenAddressedMap#ABSENT}. */
    public static int[] sources(Gcra[] old, Gcra[] fresh) {
        int[] sources = new int[fresh.length];
        Arrays.fill(sources, OpenAddressedMap.ABSENT);
        boolean[] taken = new boolean[old.length];
        for (int i = 0; i < fresh.length; i++) {
            for (int source = 0; source < old.length && sources[i] == OpenAddressedMap.ABSENT; source++) {
                if (!taken[source] && per(old[source]).equals(per(fresh[i]))) {
                    sources[i] = source;
                    taken[source] = true;
                }
            }
        }
        for (int i = 0; i < Math.min(fresh.length, old.length); i++) {
            if (sources[i] == OpenAddressedMap.ABSENT && !taken[i]) {
                sources[i] = i;
            }
        }
        return sources;
    }

    private static Duration per(Gcra window) {
        return window.named().window().per();
    }
}
