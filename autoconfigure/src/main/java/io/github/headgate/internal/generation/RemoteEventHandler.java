package io.github.headgate.internal.generation;

import io.github.headgate.core.rate.RemoteStore;
import java.time.Duration;

/** Applies what the shared store and the other instances report to the policies that run here. */
record RemoteEventHandler(GenerationHolder generations) implements RemoteStore.Listener {

    @Override
    public void onBackoff(String policy, String service, Duration wait) {
        generations.policy(policy).ifPresent(handle -> handle.backOff(service, wait));
    }

    @Override
    public void onReset(String policy) {
        generations.policy(policy).ifPresent(handle -> handle.budgets().dropMirrors());
    }

    @Override
    public void onRecovery() {
        generations.policies().forEach(handle -> handle.budgets().dropMirrors());
    }
}
