package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.HttpValueParsers;
import io.github.headgate.internal.binding.PropertyEntry;
import io.github.headgate.internal.binding.ReadContext;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.binding.ValueParsers;
import io.github.headgate.internal.identity.IpAddresses;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.Environment;

/** Gives one text to each parser of values. It must be taken for what it says, or be reported. */
public class ValueInputsTest {

    private static final Pattern TIME = Pattern.compile("(?i)\\+?(\\d+)\\s*(ns|us|ms|s|m|h|d)");
    private static final Pattern TIME_IN_WORDS =
            Pattern.compile("(?i)\\+?(\\d+)\\s*(?=(.))(?:sec|second|min|minute|hr|hour|day)s?");
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "ns",
            TimeUnit.NANOSECONDS,
            "us",
            TimeUnit.MICROSECONDS,
            "ms",
            TimeUnit.MILLISECONDS,
            "s",
            TimeUnit.SECONDS,
            "m",
            TimeUnit.MINUTES,
            "h",
            TimeUnit.HOURS,
            "d",
            TimeUnit.DAYS);
    private static final Environment NO_PLACEHOLDERS = new AbstractEnvironment() {};

    public static List<String> seeds() {
        return List.of(
                "90s",
                "060",
                "PT1M",
                "9223372036854775807d",
                "1_000",
                "1e999",
                "0.5",
                "header:X-A",
                "cookie:X-A",
                "body:user.email",
                "5 minutes",
                "1sec",
                "::ffff:10.0.0.0/104",
                "10.0.0.0/8",
                "5xx",
                ".",
                "/a/{b:\\d+}/**",
                "http://a:80",
                "${a:1}");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    public void isTakenAsWrittenOrReported(String text) {
        read(text, node -> ValueParsers.wholeNumber(node, 1, 1000, 0))
                .filter(number -> text.matches("\\d+"))
                .ifPresent(number -> assertThat(number).isEqualTo(Long.parseLong(text)));
        read(text, node -> ValueParsers.fraction(node, 0))
                .ifPresent(share -> assertThat(share).isBetween(0.0, 1.0));
        read(text, node -> ValueParsers.duration(node, Duration.ZERO)).ifPresent(time -> checkTime(text.strip(), time));
        SelectorReader selectors = new SelectorReader(Set.of("byTeam"));
        read(text, selectors::selector)
                .filter(selector -> !text.contains("$"))
                .ifPresent(selector -> assertThat(read(selector.toString(), selectors::selector))
                        .contains(selector));
        read(text, HttpValueParsers::statuses)
                .ifPresent(statuses -> assertThat(statuses).allMatch(status -> status >= 100 && status <= 599));
        read(text, HttpValueParsers::upstream)
                .ifPresent(uri -> assertThat(uri.getRawAuthority()).isNotEmpty());
        read(text, HttpValueParsers::pathPattern)
                .ifPresent(pattern -> assertThat(pattern).startsWith("/"));
        read(text, HttpValueParsers::hostName)
                .ifPresent(host -> assertThat(host).isNotEmpty().doesNotContain("/", " "));
        read(text, HttpValueParsers::cidr)
                .ifPresent(cidr -> assertThat(IpAddresses.parse(cidr.substring(0, cidr.indexOf('/'))))
                        .isNotNull());
        assertThat(SpellingSuggestions.suggest(text, List.of("per-client"))).contains("per-client");
    }

    private static void checkTime(String text, Duration time) {
        assertThat(time).isBetween(Duration.ofNanos(1), Window.MAX_PERIOD);
        Matcher simple = TIME.matcher(text);
        Matcher words = TIME_IN_WORDS.matcher(text);
        if (simple.matches()) {
            assertThat(simple.group(2)).isNotEqualTo("M");
            assertThat(time.toNanos()).isEqualTo(nanosOf(simple));
        } else if (words.matches()) {
            assertThat(time.toNanos()).isEqualTo(nanosOf(words));
        } else if (!text.contains("$")) {
            assertThat(time).isEqualTo(Duration.parse(text.replaceAll("\\s", "")));
        }
    }

    /** The groups are the number and the unit, or the first letter of its word. */
    private static long nanosOf(Matcher time) {
        return UNITS.get(time.group(2).toLowerCase(Locale.ROOT)).toNanos(Long.parseLong(time.group(1)));
    }

    /** Empty for a value that is absent or reported. */
    private static <T> Optional<T> read(String text, Function<ConfigNode, T> parser) {
        ConfigNode node = new ConfigNode(
                new ReadContext(NO_PLACEHOLDERS), "p", List.of(new PropertyEntry(List.of(), text, 0, false, null)));
        T value = parser.apply(node);
        return node.mistakeCount() == 0 && node.text() != null ? Optional.ofNullable(value) : Optional.empty();
    }
}
