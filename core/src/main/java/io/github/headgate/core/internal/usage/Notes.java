package io.github.headgate.core.internal.usage;

import java.util.Map;
import java.util.SortedMap;

/** Texts in the order of their keys, which a store keeps beside its counts. Its methods block, and throw if it fails. */
public interface Notes {

    /** A key has no tab. An empty text removes the note. */
    void write(Map<String, String> notes);

    /** Tells whether it was this call that removed the note, which holds for one call in the whole fleet. */
    boolean remove(String key);

    /** Those whose keys start with the prefix, from the first key that is at least {@code from}. Keys are ASCII. */
    SortedMap<String, String> list(String prefix, String from, int most);

    /** In epoch milliseconds, by a clock that all who use the store share. */
    long time();

    /** Changes if a reload moves the store, so that its notes are others from then on. */
    String place();
}
