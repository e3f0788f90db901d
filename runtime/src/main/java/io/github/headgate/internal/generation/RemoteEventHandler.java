package io.github.headgate.internal.generation;

import io.github.headgate.internal.fleet.FleetStore;
import java.time.Duration;

/** Applies what the shared store and the other instances report to the policies that run here. */
record RemoteEventHandler(Generations generations) implements FleetStore.Listener {

    @Override
    public void onBackoff(String policy, String service, Duration wait) {
        generations.policy(policy).ifPresent(active -> active.backOff(service, wait));
    }

    @Override
    public void onReset(String policy) {
        generations.policy(policy).ifPresent(active -> active.keys().dropMirrors());
    }

    @Override
    public void onRecovery() {
        generations.policies().forEach(active -> active.keys().dropMirrors());
    }
}
