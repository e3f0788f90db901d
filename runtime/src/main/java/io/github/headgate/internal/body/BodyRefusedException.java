package io.github.headgate.internal.body;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.RequestView;

/** Says why a request's body is refused. It has no stack trace, because a client can cause any number of them. */
final class BodyRefusedException extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final Reason state;

    /** {@code detail} continues "The request's body". */
    BodyRefusedException(Reason state, String detail) {
        super("The request's body " + detail + ".", null, false, false);
        this.state = state;
    }

    static BodyRefusedException bad(String detail) {
        return new BodyRefusedException(Reason.BAD_BODY, detail);
    }

    static BodyRefusedException fieldTwice() {
        return bad("has a field twice");
    }

    static BodyRefusedException notOneValue() {
        return bad("has a list or an object where a limit needs one value");
    }

    static BodyRefusedException tooLarge(long limit) {
        return new BodyRefusedException(Reason.BODY_TOO_LARGE, "is over " + limit + " bytes");
    }

    RequestView.BodyProblem problem() {
        return new RequestView.BodyProblem(state, String.valueOf(getMessage()));
    }
}
