package io.github.headgate.core.internal.traffic;

/**
 * The times by which a queue treats a call, in nanoseconds.
 *
 * @param most after which the call is refused
 * @param useful after which its caller has probably gone
 * @param harmless a wait that hardly any caller minds
 * @param lasting a queue that still grows after so long is under more than a burst
 */
public record WaitTimes(long most, long useful, long harmless, long lasting) {

    /** The operator has said how long a call may wait, so none is passed over or refused while that is enough. */
    public static WaitTimes stated(long nanos) {
        return new WaitTimes(nanos, nanos, nanos, nanos);
    }
}
