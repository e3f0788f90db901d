package io.github.headgate.internal.body;

import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a URL-encoded form as it arrives. Unlike Spring's reader, it keeps only the selected fields. */
final class FormBody implements FormScanner {

    /** Every byte of the longest value may be percent-encoded. */
    private static final int LONGEST_PART = 3 * SelectedFields.LONGEST_VALUE;

    /** A name that is too long to keep may be JSON that is called a form. With so few letters it may be padding. */
    private static final int FEWEST_LETTERS = 256;

    /** .NET also decodes an escape with a {@code u} and four digits. */
    private static final Pattern ESCAPE = Pattern.compile("%(?:u00)?(\\p{XDigit}{2})");

    private static final Pattern BAD_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

    private final FormNames names;
    private final SelectedFields.Reading reading;
    private final Charset charset;
    private final boolean splitsAtSemicolons;
    private final ByteArrayOutputStream part = new ByteArrayOutputStream();
    private boolean inValue;
    private @Nullable String path;

    /** In {@code [user]x=[email]=ann}, Express ends the name at the second equals sign, since a bracket closes there. */
    private boolean nameMayGoOn;

    private byte previous;

    private FormBody(SelectedFields fields, Charset charset, boolean splitsAtSemicolons) {
        this.names = fields.formNames();
        this.reading = fields.newReading();
        this.charset = charset;
        this.splitsAtSemicolons = splitsAtSemicolons;
    }

    /** Netty, Perl and older versions of Rails, Python and Go also split a form at semicolons. */
    static List<FormScanner> readings(SelectedFields fields, Charset charset) {
        return List.of(new FormBody(fields, charset, false), new FormBody(fields, charset, true));
    }

    @Override
    public void feed(byte[] bytes, int from, int to) {
        for (int i = from; i < to; i++) {
            byte b = bytes[i];
            if (b == '&' || (b == ';' && splitsAtSemicolons)) {
                finish();
            } else if (b == '=' && !inValue) {
                endName();
            } else if (b == '=' && nameMayGoOn && (previous == ']' || previous == 'D' || previous == 'd')) {
                throw FormNames.unclear(); // The bracket may be encoded, as %5D.
            } else if ((!inValue || path != null) && part.size() <= LONGEST_PART) {
                part.write(b);
            }
            previous = b;
        }
    }

    /** Ends the field that is being read. */
    @Override
    public void finish() {
        if (!inValue && part.size() > 0) {
            endName();
        }
        if (path != null) {
            String value = takePart();
            if (value.length() > LONGEST_PART || BAD_ESCAPE.matcher(value).find()) {
                throw BodyRefusedException.bad(
                        "is not a well-formed form, or has too long a value where a limit needs one");
            }
            reading.put(path, unescape(value), charset);
        }
        inValue = false;
        nameMayGoOn = false;
        path = null;
    }

    private void endName() {
        boolean cutShort = part.size() > LONGEST_PART;
        byte[] bytes = unescape(takePart());
        String asUtf8 = new String(bytes, StandardCharsets.UTF_8);
        String name = asUtf8.indexOf(SelectedFields.UNDECODABLE) < 0 ? asUtf8 : new String(bytes, charset);
        if (cutShort
                && (names.mayLeadToOne(name)
                        || name.chars().filter(Character::isLetterOrDigit).count() < FEWEST_LETTERS)) {
            throw FormNames.unclear();
        }
        path = names.pathOf(name);
        nameMayGoOn = name.contains("[") && !name.endsWith("]") && names.mayLeadToOne(name);
        inValue = true;
    }

    /** With a character for each byte. */
    private String takePart() {
        String text = part.toString(StandardCharsets.ISO_8859_1);
        part.reset();
        return text;
    }

    /** Leaves a bad escape as it is, as most servers do. */
    private static byte[] unescape(String text) {
        return ESCAPE.matcher(text.replace('+', ' '))
                .replaceAll(escape ->
                        Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(escape.group(1)))))
                .getBytes(StandardCharsets.ISO_8859_1);
    }
}
