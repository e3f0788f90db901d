package io.github.headgate.internal.body;

import java.io.ByteArrayOutputStream;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Reads a URL-encoded form as it arrives. Unlike Spring's reader, it keeps only the selected fields. */
final class FormBody implements FormScanner {

    /** Every byte of the longest value may be percent-encoded. */
    private static final int LONGEST_PART = 3 * SelectedFields.LONGEST_VALUE;

    private final SelectedFields fields;
    private final Charset charset;
    private final ByteArrayOutputStream part = new ByteArrayOutputStream();
    private boolean inValue;
    private @Nullable String path;

    FormBody(SelectedFields fields, Charset charset) {
        this.fields = fields;
        this.charset = charset;
    }

    @Override
    public void feed(byte[] bytes, int from, int to) {
        for (int i = from; i < to; i++) {
            if (bytes[i] == '&') {
                finish();
            } else if (bytes[i] == '=' && !inValue) {
                endName();
            } else if ((!inValue || path != null) && part.size() <= LONGEST_PART) {
                part.write(bytes[i]);
            }
        }
    }

    /** Ends the field that is being read. */
    @Override
    public void finish() {
        if (!inValue) {
            endName();
        }
        if (path != null) {
            String value = takePart();
            if (value == null) {
                throw BodyRefusedException.bad(
                        "is not a well-formed form, or has too long a value where a limit needs one");
            }
            fields.put(path, value);
        }
        inValue = false;
        path = null;
    }

    private void endName() {
        String name = part.size() == 0 ? null : takePart();
        path = name == null ? null : fields.pathOfFormName(name);
        inValue = true;
    }

    /** Null if it is too long or badly encoded. */
    private @Nullable String takePart() {
        String text = part.size() > LONGEST_PART ? null : part.toString(charset);
        part.reset();
        try {
            return text == null ? null : URLDecoder.decode(text, charset);
        } catch (IllegalArgumentException badEscape) {
            return null;
        }
    }
}
