package io.github.headgate.internal.metering;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class UsageOptionTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"stream":true,"t":0.10 }                                  | {"stream":true,"t":0.10 ,"stream_options":{"include_usage":true}}
            {"stream_options":null,"stream":true}                      | {"stream_options":{"include_usage":true},"stream":true}
            {"stream":true,"stream_options":{ }}                       | {"stream":true,"stream_options":{ "include_usage":true}}
            {"stream":true,"stream_options":{"a":{}}}                  | {"stream":true,"stream_options":{"a":{},"include_usage":true}}
            {"stream":true,"stream_options":{"include_usage": false}}  | {"stream":true,"stream_options":{"include_usage": true}}
            {"stream":true,"stream_options":{"include_usage":true}}    |
            {"stream":true,"stream_options":[]}                        |
            {"stream":false,"tools":[{"stream":true}]}                 |
            {"stream":true                                             |
            """)
    void aStreamThatHasNotAskedGetsTheOptionAndNoOtherChangeHoweverItIsCut(String body, String expected) {
        byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
        for (int cut = 0; cut < bytes.length; cut++) {
            UsageOption.Edit edit = UsageOption.editOf(
                    List.of(Arrays.copyOf(bytes, cut), Arrays.copyOfRange(bytes, cut, bytes.length)));

            assertThat(
                            edit == null
                                    ? null
                                    : new StringBuilder(body)
                                            .replace(edit.offset(), edit.offset() + edit.length(), edit.text())
                                            .toString())
                    .isEqualTo(expected);
        }
    }

    public static void anEditedBodyNeedsNoOtherEdit(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
        UsageOption.Edit edit = UsageOption.editOf(List.of(bytes));
        if (edit != null) {
            String edited = new StringBuilder(new String(bytes, StandardCharsets.ISO_8859_1))
                    .replace(edit.offset(), edit.offset() + edit.length(), edit.text())
                    .toString();
            assertThat(UsageOption.editOf(List.of(edited.getBytes(StandardCharsets.ISO_8859_1))))
                    .isNull();
        }
    }
}
