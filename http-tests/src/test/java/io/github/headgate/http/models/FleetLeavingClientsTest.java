package io.github.headgate.http.models;

/** The same limits in Redis, through three instances. */
class FleetLeavingClientsTest extends LeavingClientsTest {

    @Override
    boolean onRedis() {
        return true;
    }
}
