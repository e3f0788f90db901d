package io.github.headgate.cli.internal.replay;

import java.util.stream.IntStream;

/** The requests that met one policy, or the whole gateway, and the refusals among them, in all and over time. */
public final class RequestCounts {

    private final Timeline timeline;
    private final int[] requestsBySlot;
    private final int[] refusedBySlot;
    private long requests;
    private long refused;

    RequestCounts(Timeline timeline) {
        this.timeline = timeline;
        this.requestsBySlot = new int[timeline.slots()];
        this.refusedBySlot = new int[timeline.slots()];
    }

    void addRequest(long time) {
        requests++;
        requestsBySlot[timeline.slotOf(time)]++;
    }

    void addRefusal(long time) {
        refused++;
        refusedBySlot[timeline.slotOf(time)]++;
    }

    public long requests() {
        return requests;
    }

    public long refused() {
        return refused;
    }

    public int requestsIn(int slot) {
        return requestsBySlot[slot];
    }

    public int refusedIn(int slot) {
        return refusedBySlot[slot];
    }

    /** The first of those with the most refusals. */
    public int worstSlot() {
        return IntStream.range(0, refusedBySlot.length)
                .reduce((worst, slot) -> refusedBySlot[slot] > refusedBySlot[worst] ? slot : worst)
                .orElseThrow();
    }
}
