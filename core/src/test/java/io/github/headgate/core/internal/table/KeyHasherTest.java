package io.github.headgate.core.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.rate.TestCaller;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KeyHasherTest {

    private static final Selector TENANT = new Selector(Selector.Kind.HEADER, "X-Tenant");
    private static final TestCaller ALICE = TestCaller.at("192.0.2.1");

    @Test
    void r4ComponentsAreShownJoinedAndAMissingOneIsTheAddress() {
        Caller caller = ALICE.with(Selector.ROUTE, "orders");

        assertThat(KeyHasher.name(List.of(Selector.ROUTE, TENANT), caller, Set.of()))
                .isEqualTo("orders|192.0.2.1");
        assertThat(KeyHasher.name(List.of(), caller, Set.of())).isEqualTo("*");
    }

    @Test
    void i6AValueFromTheRequestIsADigestUnlessRevealed() {
        String hidden = KeyHasher.name(List.of(TENANT), ALICE.with(TENANT, "acme"), Set.of());

        assertThat(hidden)
                .matches("#[0-9a-f]{8}")
                .isNotEqualTo(KeyHasher.name(List.of(TENANT), ALICE.with(TENANT, "other"), Set.of()));
        assertThat(revealed("acme")).isEqualTo("acme");
    }

    @Test
    void aShownValueIsPrintableAndBounded() {
        assertThat(revealed("a\r\nb")).isEqualTo("a??b");
        assertThat(revealed("x".repeat(128))).isEqualTo("x".repeat(128));
        assertThat(revealed("x".repeat(129))).isEqualTo("x".repeat(128) + "...");
    }

    @Test
    void aFingerprintIsNeverTheMarkOfAnEmptySlot() {
        assertThat(KeyHasher.fingerprint(List.of(), ALICE)).isNotZero();
    }

    private static String revealed(String value) {
        return KeyHasher.name(List.of(TENANT), ALICE.with(TENANT, value), Set.of(TENANT));
    }
}
