package io.github.headgate.internal.body;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.memory.FairCapacity;
import io.github.headgate.core.internal.memory.Heap;

/** Bounds the memory that all bodies take together, and shares it out among clients. Safe for any thread. */
final class BodyMemory {

    /** Above the 50 MB that OpenAI takes and the 32 MB of Anthropic. */
    private static final long LARGEST_BODY = 64L << 20;

    /** Enough to read a body of 64 KiB, so that large uploads cannot shut out logins. */
    private static final long LITTLE = 256 << 10;

    /** Gateways in one JVM share its heap. */
    static final BodyMemory OF_THE_HEAP = new BodyMemory(Heap.FOR_BODIES, Math.min(LARGEST_BODY, Heap.FOR_ONE_BODY));

    private final FairCapacity forLivePolicies;

    /** Dry runs and reading ahead have a part of their own, so that they never cause a refusal. */
    private final FairCapacity spare;

    private final long largestBody;

    BodyMemory(long total, long largestBody) {
        this.spare = new FairCapacity(total / 10, LITTLE);
        this.forLivePolicies = new FairCapacity(total - total / 10, LITTLE);
        this.largestBody = largestBody;
    }

    long largestBody() {
        return largestBody;
    }

    long used() {
        return forLivePolicies.used() + spare.used();
    }

    /** An empty one. It is {@code live} if the request is refused for want of the memory. */
    Lease lease(String client, boolean live) {
        return new Lease(live ? forLivePolicies : spare, client);
    }

    /** What one use has of its client's share. It only grows, until it is closed. */
    static final class Lease implements AutoCloseable {

        private final FairCapacity capacity;
        private final String client;
        private long taken;
        private boolean closed;

        private Lease(FairCapacity capacity, String client) {
            this.capacity = capacity;
            this.client = client;
        }

        synchronized boolean tryAdd(long bytes) {
            boolean granted = !closed && capacity.tryTake(client, bytes);
            taken += granted ? bytes : 0;
            return granted;
        }

        /** Throws a {@link BodyRefusedException} if there is no room. */
        void add(long bytes) {
            if (!tryAdd(bytes)) {
                throw new BodyRefusedException(
                        Reason.NO_ROOM_FOR_BODY, "cannot be read now, because too many others are being read");
            }
        }

        @Override
        public synchronized void close() {
            capacity.giveBack(client, taken);
            taken = 0;
            closed = true;
        }
    }
}
