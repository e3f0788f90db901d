package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.Sha256;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The demo's file, as other editors and other people would write it. */
class SampleYamlVariantsTest {

    private static String sample() throws IOException {
        return Files.readString(TestConfigurations.PROJECT.resolve("sample-app/src/main/resources/application.yml"))
                .replace("demo-key", "0123");
    }

    private static Named<UnaryOperator<String>> retyped(String kind, String regex, Function<String, String> change) {
        return Named.of(
                kind,
                text -> Pattern.compile(regex, Pattern.MULTILINE)
                        .matcher(text)
                        .replaceAll(found -> Matcher.quoteReplacement(change.apply(found.group()))));
    }

    static Stream<Named<UnaryOperator<String>>> harmless() {
        return Stream.of(
                retyped("Windows line ends", "\n", end -> "\r\n"),
                retyped("old Mac line ends", "\n", end -> "\r"),
                retyped("blank lines", "\n", end -> "\n\n"),
                retyped("trailing spaces", "\n", end -> "  \n"),
                retyped("no final line end", "\n\\z", end -> ""),
                retyped("a document marker", "\\A", start -> "# Zoë’s gateway\n---\n"),
                retyped("all indented", "^(?=.)", start -> "  "),
                retyped("spaces before colons", "(?<=\\w): ", colon -> " :  "),
                retyped(
                        "upper-case properties",
                        "\\b(headgate|policies|rate-limits|selectors|requests|per|api-keys):",
                        name -> name.toUpperCase(Locale.ROOT)),
                retyped(
                        "underscores",
                        "\\b(rate-limits|dry-run|global-policies|fair-share):",
                        name -> name.replace('-', '_')),
                retyped(
                        "upper-case words",
                        "\\b(ip|credential|capacity|critical|true|1s|1d)\\b",
                        word -> word.toUpperCase(Locale.ROOT)),
                retyped("quoted numbers", "(?<=requests: )\\d+", number -> "'" + number + "'"),
                retyped("leading zeros", "(?<=requests: )\\d+", number -> "0" + number));
    }

    @ParameterizedTest
    @MethodSource("harmless")
    void meansTheSame(UnaryOperator<String> retype) throws IOException {
        String retyped = retype.apply(sample());

        assertThat(retyped).isNotEqualTo(sample());
        assertThat(TestConfigurations.read(retyped)).isEqualTo(TestConfigurations.read(sample()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void meansTheSameWithAByteOrderMark(Charset encoding) throws IOException {
        Settings read = TestConfigurations.read(
                TestConfigurations.file("application.yml", ("\uFEFF" + sample()).getBytes(encoding)));

        assertThat(read).isEqualTo(TestConfigurations.read(sample()));
        assertThat(read.apiKeyOwners()).containsEntry(Sha256.hex("0123"), "acme");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            per: 1m           | per: 1M               | minutes or months
            requests: 600     | requests: 600.000     | no separators
            [per-client]      | [per–client]          | Did you mean 'per-client'?
            dry-run: true     | dry-run: “true”       | true or false
            [0123]            | [“0123”]              | plain ASCII
            [0123]            | [0123\u00A0]          | invisible
            `    acme:`       | `    acme\u00A0:`     | invisible
            `    acme:`       | `    \u200Bacme:`     | invisible
            """)
    void isRefusedWithTheCause(String clean, String retyped, String cause) throws IOException {
        assertThat(sample()).contains(clean);
        assertThat(TestConfigurations.refusal(TestConfigurations.yaml(sample().replace(clean, retyped)))
                        .getMessage())
                .contains(cause);
    }
}
