package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;
import java.time.Duration;
import java.util.List;

/** An engine on some store, with time injected, as the contract and the model test drive it. */
public interface StoreUnderTest {

    /** Compiles a generation, taking over from the one before. Rules are given as local, whatever the store. */
    void load(Policy... policies);

    Evaluation evaluate(List<String> policies, Caller caller, Terms terms);

    Evaluation peek(List<String> policies, Caller caller, Terms terms);

    void charge(List<String> policies, Caller caller, Terms terms, Receipt receipt);

    void advance(Duration time);
}
