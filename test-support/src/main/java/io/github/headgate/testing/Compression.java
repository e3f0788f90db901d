package io.github.headgate.testing;

import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;
import java.io.UncheckedIOException;
import java.util.zip.DeflaterOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.io.ByteArrayOutputStream;

/** Compresses text as a {@code Content-Encoding} says. */
public final class Compression {

private Compression() {}

/** {@code coding} is gzip, deflate, or anything else for none. */
public static byte[] encode(String coding, String text) {
ByteArrayOutputStream bytes = new ByteArrayOutputStream();
try (OutputStream out = switch (coding) {
case "gzip" -> new GZIPOutputStream(bytes);
case "deflate" -> new DeflaterOutputStream(bytes);
default -> bytes;
}) {
out.write(text.getBytes(StandardCharsets.UTF_8));
} catch (IOException e) {
throw new UncheckedIOException(e);
}
return bytes.toByteArray();
}
}
