package io.github.headgate.autoconfigure;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/**
 * Makes requests that name an account, and often a decoy beside it. Each choice is mostly the ordinary one, and otherwise
 * one on which servers may differ. In all text here a character stands for one byte.
 */
final class BodySpellings {

    /** @param ordinary whether a browser or an SDK could have sent it, so that it must pass */
    record Request(String method, String query, String type, String coding, String body, boolean ordinary) {}

    private static final String FORM = "application/x-www-form-urlencoded";

    private final Random random;
    private final List<String> steps;
    private final String account;
    private final String decoy;
    private boolean ordinary = true;

    /** The accounts end in the {@code tag}. */
    BodySpellings(long seed, String field, String tag) {
        this.random = new Random(new Random(seed).nextLong() ^ seed << 32);
        this.steps = List.of(field.split("\\."));
        this.account = "ann" + tag;
        this.decoy = "bob" + tag;
    }

    private String any(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private boolean odd(int oneIn) {
        boolean odd = random.nextInt(oneIn) == 0;
        ordinary &= !odd;
        return odd;
    }

    private String mostly(String usual, String... others) {
        return odd(7) ? any(others) : usual;
    }

    Request request() {
        String query = odd(6) ? pairs(any(account, decoy)) : any("", "", "page=2");
        query = query.replace("[", "%5B").replace("]", "%5D").replaceAll("[^\\w=&;+.!'%]|%(?!\\p{XDigit}{2})", "");
        String method = any("POST", "POST", "POST", "PUT");
        String boundary = any("----WebKitFormBoundary7MA4", "b0und", "*****");
        int format = random.nextInt(5);
        String type = format == 0 ? "application/json" : format < 3 ? FORM : multipartType(boundary);
        String body = format == 0 ? json() : format < 3 ? form() : multipart(boundary);
        type = mostly(type, type, "", "text/plain", FORM, FORM + "+json", "application/json")
                + (odd(10)
                        ? any("; charset=ISO-8859-1", "; CHARSET=utf-7", "; Charset=IBM037", "; charset=utf-16")
                        : "");
        boolean compressed = format == 0 ? random.nextInt(4) == 0 : odd(10);
        return new Request(method, query, type, compressed ? "gzip" : "", compressed ? gzip(body) : body, ordinary);
    }

    private String name() {
        String last = steps.get(steps.size() - 1);
        String dotted = String.join(".", steps);
        String nested = steps.size() == 1 ? last : steps.get(0) + "[" + last + "]";
        String bracketed = "[" + String.join("][", steps) + "]";
        return odd(4)
                ? any(
                        bracketed,
                        bracketed + "x",
                        bracketed + "%zz",
                        bracketed.replace("][", "]x["),
                        bracketed.replace("][", "]x=["),
                        bracketed.replace("][", "];["),
                        nested + "[]",
                        nested + "[0]",
                        nested + "x",
                        " " + dotted,
                        "\u00ef\u00bb\u00bf" + nested,
                        dotted.replace('e', 'E'))
                : any(dotted, nested);
    }

    private String pairs(String value) {
        String name = name();
        return any(name, name.replace("[", "%5B").replace("]", "%5D").replace("l", "%6c")) + "="
                + mostly(
                        value.replace("n", any("n", "%6E")),
                        value + ";x=1",
                        value + "%E9",
                        value + "%C3%A9",
                        value + "%");
    }

    private String form() {
        List<String> pairs = new ArrayList<>(List.of(pairs(account), "password=p%26ss+word"));
        if (odd(4)) {
            pairs.add(any(pairs(decoy), "x=1;" + pairs(decoy), "_charset_=UTF-16", "a&".repeat(1100) + "a"));
        }
        Collections.shuffle(pairs, random);
        return String.join("&", pairs);
    }

    private String json() {
        String field = jsonField(account);
        return mostly(
                "{\"password\":[1,{\"email\":\"x\"}]," + field + "}",
                "{" + jsonField(decoy) + "," + field + "}",
                "[{" + field + "},{" + jsonField(decoy) + "}]",
                "{\"password\":\"\"}",
                "{" + field.replace("ann", "\u00c1\u00a1nn") + "}",
                "{" + field.replace("email", "+AGU-mail") + "}",
                "{" + field + ",\"x\":\"&" + String.join(".", steps) + "=" + decoy + "&\"}");
    }

    private String jsonField(String value) {
        String field = "\"" + steps.get(steps.size() - 1).replace("m", any("m", "\\u006d")) + "\":\"" + value + "\"";
        return steps.size() == 1 ? field : "\"" + steps.get(0) + "\":{" + field + "}";
    }

    private String multipartType(String boundary) {
        return "multipart/form-data; "
                + mostly(
                                any("boundary=B", "boundary=\"B\"", "charset=UTF-8; boundary=B"),
                                "boundary=B; boundary=other",
                                "boundary=other; BOUNDARY=B",
                                "boundary=other; boundary*=UTF-8''B",
                                "boundary=\"=?UTF-8?Q?B?=\"")
                        .replaceAll("B(?![A-Z])", boundary);
    }

    private String multipart(String boundary) {
        String file = "Content-Disposition: form-data; name=\"cv\"; filename=\"a; \\\"b\\\".txt\"\r\n"
                + "Content-Type: text/plain\r\n\r\nline\n--\r\nline";
        List<String> parts = new ArrayList<>(List.of(part(account), file));
        if (odd(5)) {
            String hidden = part(decoy);
            parts.add(any(
                    hidden,
                    file + "\n--" + boundary + "\n" + hidden.replace("\r\n", "\n"),
                    file + "\n--" + boundary + "--\n",
                    file + "\r\n--other\r\n" + hidden + "\r\n--other--",
                    "Content-Disposition: form-data; name=all\r\nContent-Type: multipart/mixed; boundary=in\r\n\r\n--in\r\n"
                            + hidden + "\r\n--in--"));
        }
        Collections.shuffle(parts, random);
        String delimiter = "--" + boundary;
        return mostly(any("", "\r\n"), "x", part(decoy) + "\r\n", delimiter + "--\r\n")
                + delimiter + "\r\n" + String.join("\r\n" + delimiter + mostly("\r\n", "\n", " \r\n"), parts)
                + "\r\n" + delimiter + "--"
                + mostly(any("", "\r\n"), "\r\n" + delimiter + "\r\n" + part(decoy) + "\r\n" + delimiter + "--");
    }

    private String part(String value) {
        String name = name();
        String encoded = Base64.getEncoder().encodeToString(name.getBytes(StandardCharsets.ISO_8859_1));
        String named = odd(4)
                ? any(
                        "name*=UTF-8''" + name,
                        "name=x; name*=UTF-8''" + name,
                        "name=\"=?UTF-8?B?" + encoded + "?=\"",
                        "name=\"" + name + "\"; name=x",
                        "name=x; NAME=\"" + name + "\"",
                        "name = \"" + name + "\"",
                        "name=x;\r\n name=\"" + name + "\"",
                        "name=\"" + name + "\"; filename=\"\"")
                : "name=\"" + name + "\"";
        return "Content-Disposition: form-data; " + named + "\r\n"
                + mostly(
                        any("", "Content-Type: text/plain; charset=utf-8\r\n") + "\r\n" + value,
                        "Content-Type: text/plain; charset=utf-16le\r\n\r\n" + value.replaceAll("(.)", "$1\0"),
                        "Content-Transfer-Encoding: quoted-printable\r\n\r\n" + value.replace("n", "=6E"),
                        "\n" + decoy + "\r\n\r\n" + value);
    }

    /** Stored, so that a server that does not inflate it still finds its text, and a decoy before it. */
    private String gzip(String body) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes) {
            {
                def.setLevel(Deflater.NO_COMPRESSION);
            }
        }) {
            out.write(body.getBytes(StandardCharsets.ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String gzip = bytes.toString(StandardCharsets.ISO_8859_1);
        // The fourth byte announces a file's name after the tenth, which inflating skips.
        return gzip.substring(0, 3) + "\b" + gzip.substring(4, 10) + "&" + String.join(".", steps) + "=" + decoy + "&\0"
                + gzip.substring(10);
    }
}
