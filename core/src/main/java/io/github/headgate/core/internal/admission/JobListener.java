package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.BodyReceipt;

/** Keeps the charges of the jobs that go on after their response. Neither method blocks. */
public interface JobListener {
    /** With it, a job is settled from its first response. */
    JobListener NOBODY = new JobListener() {
        @Override
        public boolean defer(String job, DeferredCharge charge, boolean shared) {
            return false;
        }

        @Override
        public void onResult(String job, BodyReceipt result) {}
    };

    /**
     * False if there is no room to keep it.
     *
     * @param shared whether its limit is in Redis, so that any instance may settle it
     */
    boolean defer(String job, DeferredCharge charge, boolean shared);

    /** A client has read a finished job, which may have been settled before. */
    void onResult(String job, BodyReceipt result);
}
