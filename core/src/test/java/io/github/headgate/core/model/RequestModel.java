package io.github.headgate.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.rate.LocalStore;
import io.github.headgate.core.rate.StoreUnderTest;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Draws mixes of every kind of limit, dry runs, bodies, waits, forwards, refreshes and clients that leave at any step.
 * Each is played in several ways. Every play must agree with a naive model and with its own forecasts, and must give
 * back all that it held. Extend it to run it on a store.
 *
 * <p>It has one instance and a store that answers. It leaves out factors, boosts, leases and the ends of quotas'
 * periods.
 */
public abstract class RequestModel {

    /** A store with no keys in it. */
    protected abstract StoreUnderTest newStore();

    protected int seeds() {
        return Integer.getInteger("model.seeds", 100);
    }

    @Test
    protected void theStoresAgreeWithTheModelAndWithEachOtherAndDryRunsChangeNothing() {

        for (int seed = 0; seed < seeds(); seed++) {
            Scenario scenario = new Scenario(seed);
            List<String> local = new ModelRun(scenario, new LocalStore(), limit -> Store.LOCAL, false).play().results;

            assertThat(new ModelRun(scenario, new LocalStore(), limit -> Store.LOCAL, true).play().results)
                    .as("seed %d with dry runs", seed)
                    .isEqualTo(local);
            assertThat(new ModelRun(scenario, newStore(), limit -> Store.REDIS, seed % 2 == 0).play().results)
                    .as("seed %d in the store", seed)
                    .isEqualTo(local);
            assertThat(new ModelRun(scenario, newStore(), RequestModel::eitherStore, seed % 2 == 1).play().results)
                    .as("seed %d in both stores", seed)
                    .isEqualTo(local);
        }
    }

    /** It does not depend on what a refresh changes, and is the same for all quotas of a name. */
    static Store eitherStore(KeyedLimit limit) {
        String shape = limit instanceof QuotaOptions quota
                ? quota.name()
                : limit instanceof RateRule rule
                        ? rule.windows().toString()
                        : limit.selectors().toString();
        return Integer.bitCount(shape.hashCode()) % 2 == 0 ? Store.LOCAL : Store.REDIS;
    }
}
