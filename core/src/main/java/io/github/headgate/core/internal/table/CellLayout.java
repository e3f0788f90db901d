package io.github.headgate.core.internal.table;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a key's cells mean, and how they are converted when the quota changes. Immutable.
 *
 * <p>Ordinarily a key has one cell for each window: the instant at which it is full. After a change, and until all that
 * was spent before it has drained, the windows that were removed stay, and each window has two more cells. They
 * describe the <em>carried</em> part of its debt, which was spent under other quotas: when it ends, and the mean
 * interval that it was spent under. That part drains first, at that interval or the present one, whichever is shorter.
 *
 * <p>{@code budget.lua} applies the same rule to what Redis holds.
 */
final class CellLayout {

    /** Bounds a key's cells through any number of changes; as many as one rule can have in force. */
    private static final int MAX_REMOVED_WINDOWS = 16;

    /** The windows in force. */
    final Gcra[] windows;

    /** The windows in force, then the removed ones. */
    final Gcra[] tracked;

    final boolean carries;

    CellLayout(Gcra[] windows) {
        this(windows, windows, false);
    }

    private CellLayout(Gcra[] windows, Gcra[] tracked, boolean carries) {
        this.windows = windows;
        this.tracked = tracked;
        this.carries = carries;
    }

    int cells() {
        return carries ? 3 * tracked.length : tracked.length;
    }

    int carriedEndCell(int window) {
        return tracked.length + window;
    }

    int carriedIntervalCell(int window) {
        return 2 * tracked.length + window;
    }

    CellLayout changedTo(Gcra[] fresh) {
        int[] sources = ReloadWindowMatching.sources(tracked, fresh);
        List<Gcra> all = new ArrayList<>(List.of(fresh));
        for (int window = 0; window < tracked.length && all.size() < fresh.length + MAX_REMOVED_WINDOWS; window++) {
            int old = window;
            if (Arrays.stream(sources).noneMatch(source -> source == old)) {
                all.add(tracked[old]);
            }
        }
        return new CellLayout(fresh, all.toArray(Gcra[]::new), true);
    }

    /**
     * Converts keys from {@code old}, which this layout was {@link #changedTo} from, or which has nothing left to
     * carry.
     */
    OpenAddressedMap.CellMapper from(CellLayout old, long now) {
        if (!carries) {
            return (before, after) -> System.arraycopy(before, 0, after, 0, after.length);
        }
        int[] continued = ReloadWindowMatching.sources(old.tracked, windows);
        List<Gcra> removed = List.of(old.tracked);
        return (before, after) -> {
            Arrays.fill(after, now);
            for (int window = 0; window < tracked.length; window++) {
                int source = window < windows.length ? continued[window] : removed.indexOf(tracked[window]);
                if (source != OpenAddressedMap.ABSENT) {
                    carry(old, source, before, window, after, now);
                }
            }
        };
    }

    private void carry(CellLayout old, int source, long[] before, int window, long[] after, long now) {
        long oldInterval = old.tracked[source].interval();
        long debt = Math.max(before[source] - now, 0);
        long carried = old.carries ? Math.min(Math.max(before[old.carriedEndCell(source)] - now, 0), debt) : 0;
        long spentUnder = carried > 0 ? before[old.carriedIntervalCell(source)] : oldInterval;
        if (tracked[window].interval() != oldInterval) {
            long own = debt - carried;
            long oldDrain = Math.min(spentUnder, oldInterval);
            if (carried > 0 && own > 0) {
                double ownRequests = (double) own / oldInterval;
                double ownShare = ownRequests / (ownRequests + (double) carried / oldDrain);
                spentUnder += (long) ((oldInterval - spentUnder) * ownShare);
            }
            long drain = Math.min(spentUnder, tracked[window].interval());
            carried = Math.min(
                    Gcra.convert(carried, oldDrain, drain) + Gcra.convert(own, oldInterval, drain), Gcra.MAX_DEBT);
            debt = carried;
        }
        after[window] = now + debt;
        after[carriedEndCell(window)] = now + carried;
        after[carriedIntervalCell(window)] = spentUnder;
    }
}
