package io.github.headgate.http.models;

import org.junit.jupiter.api.Tag;

/** The same budgets in Redis, through three instances. */
@Tag("slow")
class FleetTokenBudgetTest extends TokenBudgetTest {

    @Override
    boolean onRedis() {
        return true;
    }
}
