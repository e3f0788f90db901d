package io.github.headgate.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.rate.LocalStore;
import io.github.headgate.core.rate.MemoryStore;
import io.github.headgate.core.rate.StoreUnderTest;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryRequestModelTest extends RequestModel {

    private int stores;

    /** Every third decides each key by itself, as a cluster does. */
    @Override
    protected StoreUnderTest newStore() {
        MemoryStore store = new MemoryStore();
        store.clustered = stores++ % 3 == 0;
        return store;
    }

    @Test
    void theScenariosLeadToEveryKindOfResult() {
        String all = IntStream.range(0, 100)
                .mapToObj(seed -> new ModelRun(new Scenario(seed), new LocalStore(), limit -> Store.LOCAL, false)
                        .play()
                        .results
                        .toString())
                .collect(Collectors.joining());

        assertThat(List.of(
                        "ADMITTED after 0",
                        "ADMITTED after 1",
                        "ADMITTED after 2",
                        "REFUSED after 1",
                        "ENDED after 1",
                        "READING",
                        "OVER_RATE",
                        "OVER_QUOTA",
                        "OVER_IN_FLIGHT",
                        "SHED",
                        "NO_CONSUMER",
                        "BAD_BODY",
                        "NEVER_FITS"))
                .allMatch(all::contains);
    }
}
