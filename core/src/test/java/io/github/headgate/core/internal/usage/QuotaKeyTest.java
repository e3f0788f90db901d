package io.github.headgate.core.internal.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class QuotaKeyTest {

    private static final Selector TENANT = new Selector(Selector.Kind.HEADER, "x-tenant");

    private static QuotaKey keyOf(List<Selector> selectors, Set<Selector> reveal, String... values) {
        return QuotaKey.of(
                selectors,
                new Caller() {
                    @Override
                    public String address() {
                        return "192.0.2.7";
                    }

                    @Override
                    public String valueOf(Selector selector) {
                        return values[selectors.indexOf(selector)];
                    }
                },
                reveal);
    }

    @Test
    void noValueCanPoseAsAnother() {
        List<Selector> two = List.of(Selector.CREDENTIAL, Selector.ROUTE);
        List<String> values = Arrays.asList(
                null,
                "",
                "%",
                "a",
                "a|",
                "|a",
                "a%7C",
                "192.0.2.7",
                "#",
                "a\tb",
                "a\nb",
                "x".repeat(300),
                "x".repeat(301));
        List<String> ids = values.stream()
                .flatMap(first -> values.stream()
                        .map(second -> keyOf(two, Set.of(), first, second).id()))
                .toList();

        assertThat(ids).doesNotHaveDuplicates().allMatch(id -> id.matches("\\P{Cntrl}{1,500}"));
    }

    /** Stored counts depend on these. */
    @Test
    void idsAreThoseOfTheStoredFormats() {
        assertThat(keyOf(List.of(Selector.CREDENTIAL), Set.of(), "acme")).isEqualTo(new QuotaKey("acme", null, false));
        assertThat(keyOf(List.of(Selector.CREDENTIAL), Set.of(), (String) null))
                .isEqualTo(new QuotaKey("192.0.2.7", null, true));
        assertThat(keyOf(List.of(TENANT), Set.of(), "abc"))
                .isEqualTo(new QuotaKey("#ba7816bf8f01cfea414140de", null, true));
        assertThat(keyOf(List.of(), Set.of())).isEqualTo(new QuotaKey("*", null, false));
    }

    @Test
    void revealingAValueShowsItAndKeepsItsCount() {
        QuotaKey revealed = keyOf(List.of(TENANT), Set.of(TENANT), "a|c");

        assertThat(revealed.shown()).isEqualTo("a%7Cc");
        assertThat(revealed.id())
                .isEqualTo(keyOf(List.of(TENANT), Set.of(), "a|c").id())
                .isEqualTo(QuotaKey.ofShown(List.of(TENANT), revealed.shown()).id());
    }
}
