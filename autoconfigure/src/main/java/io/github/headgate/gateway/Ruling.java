package io.github.headgate.gateway;

import io.github.headgate.client.ClientRequest;
import io.github.headgate.core.admission.Decision;
import io.github.headgate.core.admission.Selection;

/** A decision, with what it was made from. */
record Ruling(GatewayGeneration generation, Selection selection, ClientRequest request, Decision decision) {

    boolean refuses() {
        return decision instanceof Decision.Refused;
    }
}
