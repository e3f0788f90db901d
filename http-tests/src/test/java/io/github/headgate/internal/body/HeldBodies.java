package io.github.headgate.internal.body;

/** Shows tests the memory that bodies take, which no endpoint reports. */
public final class HeldBodies {

    private HeldBodies() {}

    /** Over all the gateways of this JVM. */
    public static long bytes() {
        return BodyMemory.OF_THE_HEAP.used();
    }
}
