package io.github.headgate.internal.body;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/**
 * What a request's headers say of its body. Servers differ on which of two parameters counts, and on how one may be
 * spelt, so the parameters are read from the header's text. Every method may throw a {@link BodyRefusedException}.
 *
 * @param header the {@code Content-Type}; empty if there is none
 * @param coding the {@code Content-Encoding}; empty if there is none
 */
record BodyType(Format format, String header, String coding) {

    private static final Set<Charset> LIKE_UTF_8 =
            Set.of(StandardCharsets.UTF_8, StandardCharsets.US_ASCII, StandardCharsets.ISO_8859_1);

    private static final Pattern CHARSET = Pattern.compile("(?i)charset\\s*+[=*]\\s*+\"?([^;\"\\s]*+)");

    /** No comma, semicolon or backslash, no encoded word, and nothing that looks like a second boundary. */
    private static final String BOUNDARY_CHARACTER = "(?!boundary=)[\\w'()+./:=*~!$#@^|%&-]";

    private static final Pattern MULTIPART = Pattern.compile(
            "(?i)multipart/form-data CHARSET ; boundary=(\"?)(?<boundary>(?:CHARACTER){1,200})\\1 CHARSET ;?"
                    .replace("CHARSET", "(?:; charset=\"?[\\w-]++\"?)?")
                    .replace(" ", "[ \\t]*+")
                    .replace("CHARACTER", BOUNDARY_CHARACTER));

    enum Format {
        JSON,
        FORM,
        MULTIPART,
        OTHER
    }

    static BodyType of(HttpHeaders headers) {
        return new BodyType(
                formatOf(mediaTypeOf(headers)),
                Objects.requireNonNullElse(headers.getFirst(HttpHeaders.CONTENT_TYPE), ""),
                String.join(",", headers.getValuesAsList(HttpHeaders.CONTENT_ENCODING)));
    }

    private static MediaType mediaTypeOf(HttpHeaders headers) {
        try {
            List<String> types = headers.getValuesAsList(HttpHeaders.CONTENT_TYPE);
            if (types.stream().distinct().count() <= 1) {
                return Objects.requireNonNullElse(headers.getContentType(), MediaType.APPLICATION_OCTET_STREAM);
            }
        } catch (IllegalArgumentException unreadable) {
            // Refused below, like two that differ.
        }
        throw malformed();
    }

    private static Format formatOf(MediaType type) {
        if (type.equalsTypeAndSubtype(MediaType.APPLICATION_FORM_URLENCODED)) {
            return Format.FORM;
        } else if (type.getSubtype().startsWith(MediaType.APPLICATION_FORM_URLENCODED.getSubtype())) {
            throw malformed(); // It is a form to the servers that look only at how the type begins.
        } else if (type.getSubtype().equals("json") || "json".equals(type.getSubtypeSuffix())) {
            return Format.JSON;
        }
        return type.equalsTypeAndSubtype(MediaType.MULTIPART_FORM_DATA) ? Format.MULTIPART : Format.OTHER;
    }

    private static BodyRefusedException malformed() {
        return BodyRefusedException.bad("has a malformed Content-Type");
    }

    static BodyRefusedException unreadable() {
        return BodyRefusedException.bad(
                "has a charset or a Content-Encoding that cannot be read; use UTF-8, and gzip, zstd or none");
    }

    boolean isForm() {
        return format == Format.FORM || format == Format.MULTIPART;
    }

    /** Rails takes a body with no type for such a form. */
    boolean mayBeUrlEncoded() {
        return format == Format.FORM || header.isBlank();
    }

    boolean isCompressed() {
        return ContentDecoder.inflates(coding) || ContentDecoder.isZstd(coding);
    }

    String boundary() {
        Matcher multipart = MULTIPART.matcher(header);
        if (!multipart.matches()) {
            throw malformed();
        }
        return multipart.group("boundary");
    }

    Charset charset() {
        return charsetOf(header);
    }

    /** Of a body or of a part. UTF-8 unless it names another. */
    static Charset charsetOf(String contentType) {
        try {
            List<Charset> named = CHARSET.matcher(contentType)
                    .results()
                    .map(found -> Charset.forName(found.group(1)))
                    .distinct()
                    .toList();
            if (named.size() <= 1 && LIKE_UTF_8.containsAll(named)) {
                return named.isEmpty() ? StandardCharsets.UTF_8 : named.get(0);
            }
        } catch (IllegalArgumentException unknown) {
            // Refused below, like one that is known.
        }
        throw unreadable();
    }
}
