package io.github.headgate.internal.body;

import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The headers of one part of a multipart form, in the plain spelling that all servers read alike. Every method may throw
 * a {@link BodyRefusedException}.
 */
final class PartHeaders {

    private static final String DISPOSITION = "content-disposition";
    private static final String TYPE = "content-type";
    private static final String ENCODING = "content-transfer-encoding";
    private static final Set<String> NO_ENCODING = Set.of("", "7bit", "8bit", "binary");

    /** A line that begins with a space would continue the one before. */
    private static final Pattern LINE = Pattern.compile("([\\w-]++):([^\\r\\x00]*+)");

    /** Anything that some server takes for the name: also {@code name*=}, and text inside a file's name. */
    private static final Pattern ANY_NAME = Pattern.compile("(?i);\\s*+name\\s*+[=*]");

    private static final Pattern PLAIN_NAME =
            Pattern.compile("(?i);\\s*+name=(?:\"((?:[^\"\\\\;]++|\\\\\")*+)\"|([^\"\\\\;,=\\s]++))\\s*+(?:;|$)");

    private static final Pattern FILE_NAME = Pattern.compile(";\\s*+filename");

    private final Map<String, String> values = new HashMap<>();

    void add(String line) {
        Matcher header = LINE.matcher(line);
        if (!header.matches()) {
            throw MultipartBody.malformed();
        }
        String name = header.group(1).toLowerCase(Locale.ROOT);
        // Rails finds a disposition anywhere among the headers.
        boolean hidesOne =
                !name.equals(DISPOSITION) && line.toLowerCase(Locale.ROOT).contains(DISPOSITION + ":");
        boolean matters = name.equals(DISPOSITION) || name.equals(TYPE) || name.equals(ENCODING);
        if (hidesOne || (matters && values.put(name, header.group(2).strip()) != null)) {
            throw MultipartBody.malformed();
        }
    }

    /** Tomcat decodes an encoded word in a name, and some servers find further fields in a nested multipart. */
    String name() {
        String disposition = values.getOrDefault(DISPOSITION, "");
        Matcher plain = PLAIN_NAME.matcher(disposition);
        if (ANY_NAME.matcher(disposition).results().count() != 1
                || !plain.find()
                || plain.group().contains("=?")
                || inLowerCase(TYPE).startsWith("multipart/")) {
            throw MultipartBody.malformed();
        }
        return plain.group(1) == null ? plain.group(2) : plain.group(1).replace("\\\"", "\"");
    }

    /** Whether its content is a value as it stands: no file, and nothing that only some servers decode. */
    boolean isPlainValue() {
        return !FILE_NAME.matcher(inLowerCase(DISPOSITION)).find() && NO_ENCODING.contains(inLowerCase(ENCODING));
    }

    Charset charset() {
        return BodyType.charsetOf(inLowerCase(TYPE));
    }

    private String inLowerCase(String header) {
        return values.getOrDefault(header, "").toLowerCase(Locale.ROOT);
    }
}
