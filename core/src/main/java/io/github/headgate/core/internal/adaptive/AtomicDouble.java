package io.github.headgate.core.internal.adaptive;

import java.util.concurrent.atomic.AtomicLong;

/** A double that threads can update without a lock or an allocation. */
final class AtomicDouble {

    private final AtomicLong bits;

    AtomicDouble(double value) {
        bits = new AtomicLong(Double.doubleToRawLongBits(value));
    }

    double get() {
        return Double.longBitsToDouble(bits.get());
    }

    void set(double value) {
        bits.set(Double.doubleToRawLongBits(value));
    }

    double getAndSet(double value) {
        return Double.longBitsToDouble(bits.getAndSet(Double.doubleToRawLongBits(value)));
    }

    /** Sets {@code value * scale + offset}, kept within the bounds, and returns it. */
    double update(double scale, double offset, double min, double max) {
        while (true) {
            long before = bits.get();
            double after = Math.max(min, Math.min(max, Double.longBitsToDouble(before) * scale + offset));
            if (bits.compareAndSet(before, Double.doubleToRawLongBits(after))) {
                return after;
            }
        }
    }
}
