package io.github.headgate.http.models;

/** The same budgets in Redis, through three instances. */
class FleetTokenBudgetTest extends TokenBudgetTest {

    @Override
    boolean onRedis() {
        return true;
    }
}
