package io.github.headgate.http.models;

/** The same limits in Redis, through three instances. */
class FleetCombinedLimitsTest extends CombinedLimitsTest {

    @Override
    boolean onRedis() {
        return true;
    }
}
