package io.github.headgate.http.models;

/** The same budgets in Redis, through three instances. */
class FleetMoneyBudgetTest extends MoneyBudgetTest {
    @Override
    boolean onRedis() {
        return true;
    }
}
