package io.github.headgate.core.internal.table;

import java.util.Arrays;

/**
 * An open-addressed map from a fingerprint to a few instants, in one {@code long[]}. Not thread-safe.
 *
 * <p>A slot is the fingerprint followed by one cell for each window, so a lookup usually touches one cache line. Slots
 * are named by their offset in the array. Probing is linear and removal shifts the run back, which leaves no
 * tombstones. The capacity is any number, not a power of two, so that memory stays close to what the keys need.
 */
public class OpenAddressedMap {

    public static final int ABSENT = -1;

    private static final int MIN_CAPACITY = 4;

    /** The load after a resize: 36 bytes for a key of one window. */
    private static final double FRESH_LOAD = 0.45;

    /** Linear probing slows down sharply beyond this load, at which a key of one window takes 21 bytes. */
    private static final double CROWDED_LOAD = 0.75;

    /** A sweep that leaves the load between these two keeps the array, so that many insertions pay for each resize. */
    private static final double LOWEST_KEPT_LOAD = 0.15;

    private static final double HIGHEST_KEPT_LOAD = 0.6;

    private long[] array;
    private int stride;
    private int capacity = MIN_CAPACITY;
    private int size;

    OpenAddressedMap(int cells) {
        stride = cells + 1;
        array = new long[capacity * stride];
    }

    /** The most that so many keys take, which is just after a resize. */
    static long bytesFor(long keys, int cells) {
        return keys * (cells + 1) * (long) Math.ceil(Long.BYTES / FRESH_LOAD);
    }

    final int size() {
        return size;
    }

    final int capacity() {
        return capacity;
    }

    final int slotAt(int index) {
        return index * stride;
    }

    final int home(long key) {
        return (int) (((key & 0xFFFF_FFFFL) * capacity) >>> 32) * stride;
    }

    final int next(int slot) {
        int next = slot + stride;
        return next == array.length ? 0 : next;
    }

    final boolean isTaken(int slot) {
        return array[slot] != 0;
    }

    final long keyAt(int slot) {
        return array[slot];
    }

    final long cell(int slot, int window) {
        return array[slot + 1 + window];
    }

    final void setCell(int slot, int window, long instant) {
        array[slot + 1 + window] = instant;
    }

    public final int find(long key) {
        for (int slot = home(key); isTaken(slot); slot = next(slot)) {
            if (array[slot] == key) {
                return slot;
            }
        }
        return ABSENT;
    }

    /** Gives a taken slot to an absent key whose probe passes it. The cells stay as they are. */
    final void rename(int slot, long key) {
        array[slot] = key;
    }

    /** Adds an absent key, with every cell at {@code instant}. A slot must be free. */
    final int add(long key, long instant) {
        int slot = home(key);
        while (isTaken(slot)) {
            slot = next(slot);
        }
        array[slot] = key;
        Arrays.fill(array, slot + 1, slot + stride, instant);
        size++;
        return slot;
    }

    /** Removes a key; a later one of the same run may move into its slot. */
    final void remove(int slot) {
        int hole = slot;
        for (int later = next(hole); isTaken(later); later = next(later)) {
            if (distance(home(array[later]), later) >= distance(hole, later)) {
                System.arraycopy(array, later, array, hole, stride);
                hole = later;
            }
        }
        array[hole] = 0;
        size--;
    }

    private int distance(int from, int to) {
        return to >= from ? to - from : to - from + array.length;
    }

    final boolean isCrowded() {
        return size >= capacity * CROWDED_LOAD;
    }

    /** Grows or shrinks the array if it no longer suits the number of keys. */
    final void fit() {
        fit(size);
    }

    private void fit(int keys) {
        int wanted = Math.max(MIN_CAPACITY, (int) (keys / FRESH_LOAD));
        if (keys > capacity * HIGHEST_KEPT_LOAD || wanted * FRESH_LOAD < capacity * LOWEST_KEPT_LOAD) {
            long[] old = array;
            capacity = wanted;
            array = new long[capacity * stride];
            size = 0;
            for (int slot = 0; slot < old.length; slot += stride) {
                if (old[slot] != 0) {
                    System.arraycopy(old, slot, array, add(old[slot], 0), stride);
                }
            }
        }
    }

    /** Gives every key {@code cells} cells, worked out from the key's old ones. */
    final void reshape(int cells, CellMapper mapper) {
        long[] old = array;
        int oldStride = stride;
        stride = cells + 1;
        array = new long[capacity * stride];
        long[] before = new long[oldStride - 1];
        long[] after = new long[cells];
        for (int index = 0; index < capacity; index++) {
            if (old[index * oldStride] != 0) {
                System.arraycopy(old, index * oldStride + 1, before, 0, before.length);
                mapper.map(before, after);
                array[slotAt(index)] = old[index * oldStride];
                System.arraycopy(after, 0, array, slotAt(index) + 1, cells);
            }
        }
    }

    /** Moves every key to a map that has the same cells and none of these keys. */
    final void moveTo(OpenAddressedMap other) {
        // All the room at once: keys come in the order of their slots, and would pile up in an array that is still
        // growing.
        other.fit(other.size + size);
        for (int slot = 0; slot < array.length; slot += stride) {
            if (isTaken(slot)) {
                System.arraycopy(array, slot, other.array, other.add(array[slot], 0), stride);
                array[slot] = 0;
            }
        }
        size = 0;
        fit();
    }

    interface CellMapper {
        void map(long[] before, long[] after);
    }
}
