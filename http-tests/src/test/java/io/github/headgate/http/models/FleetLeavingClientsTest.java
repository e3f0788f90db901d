package io.github.headgate.http.models;

import org.junit.jupiter.api.Tag;

/** The same limits in Redis, through three instances. */
@Tag("slow")
class FleetLeavingClientsTest extends LeavingClientsTest {

    @Override
    boolean onRedis() {
        return true;
    }
}
