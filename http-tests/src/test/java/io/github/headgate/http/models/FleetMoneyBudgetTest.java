package io.github.headgate.http.models;

import org.junit.jupiter.api.Tag;

/** The same budgets in Redis, through three instances. */
@Tag("slow")
class FleetMoneyBudgetTest extends MoneyBudgetTest {
    @Override
    boolean onRedis() {
        return true;
    }
}
