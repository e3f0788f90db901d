package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.internal.endpoint.view.BadRequestException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/** Reads a curl command for a POSIX shell, as a browser's "Copy as cURL" writes it. It runs nothing. */
final class CurlCommand {

    /** A part of a word: quoted in one of three ways, escaped, or bare. */
    private static final Pattern PART = Pattern.compile(
            "(?s)'([^']*+)'|\\$'((?:[^'\\\\]++|\\\\.)*+)'|\"((?:[^\"\\\\]++|\\\\.)*+)\"|\\\\(.)|([^\\s'\"\\\\])");

    private static final Map<String, String> HEADER_OPTIONS = Map.of(
            "-b",
            "Cookie",
            "--cookie",
            "Cookie",
            "-A",
            "User-Agent",
            "--user-agent",
            "User-Agent",
            "-e",
            "Referer",
            "--referer",
            "Referer");

    private static final Pattern BODY_OPTION = Pattern.compile("-d|-F|--json|--form(-string)?|--data(-\\w+)?");

    /** Options whose values say nothing about the request, and must not be taken for its URL. */
    private static final Set<String> SKIPPED_WITH_VALUE = Set.of(
            "-o",
            "--output",
            "-m",
            "--max-time",
            "--connect-timeout",
            "-w",
            "--write-out",
            "-x",
            "--proxy",
            "--resolve",
            "--retry",
            "--cacert",
            "--cert",
            "--key",
            "-c",
            "--cookie-jar",
            "-D",
            "--dump-header");

    /** As in {@code $'a\nb'}. */
    private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(?:u(\\p{XDigit}{4})|(.))");

    /** One part of the body. The fields of a multipart form make the same keys as those of a URL-encoded one. */
    private record Data(String option, String value) {

        private boolean isField() {
            return option.matches("-F|--form(-string)?|--data-urlencode|--url-query");
        }

        boolean isInAFile() {
            return !option.matches("--data-raw|--form-string")
                    && value.matches(
                            option.matches("-F|--form") ? "(?s)[^=]*=[@<].*" : isField() ? "(?s)[^=]*@.*" : "(?s)@.*");
        }

        String type() {
            return option.equals("--json")
                    ? MediaType.APPLICATION_JSON_VALUE
                    : MediaType.APPLICATION_FORM_URLENCODED_VALUE;
        }

        String text() {
            int start = value.indexOf('=') + 1;
            return isField()
                    ? value.substring(0, start) + URLEncoder.encode(value.substring(start), StandardCharsets.UTF_8)
                    : value;
        }
    }

    private CurlCommand() {}

    static PastedRequest parse(String command) {
        Deque<String> words = new ArrayDeque<>(words(command.replaceFirst("^\\$", "")));
        words.remove();
        String method = null;
        String implied = "GET";
        String url = null;
        List<Map.Entry<String, String>> headers = new ArrayList<>();
        List<Data> body = new ArrayList<>();
        List<Data> query = new ArrayList<>();
        boolean dataIsQuery = false;
        while (!words.isEmpty() && !words.peek().equals("|")) {
            String word = splitOffValue(words);
            if (word.equals("-H") || word.equals("--header")) {
                headers.add(PastedRequest.header(valueOf(words), "A -H"));
            } else if (word.equals("-X") || word.equals("--request")) {
                method = valueOf(words);
            } else if (word.equals("-I") || word.equals("--head")) {
                implied = "HEAD";
            } else if (word.equals("-u") || word.equals("--user")) {
                headers.add(Map.entry(
                        HttpHeaders.AUTHORIZATION,
                        "Basic "
                                + Base64.getEncoder()
                                        .encodeToString(valueOf(words).getBytes(StandardCharsets.UTF_8))));
            } else if (HEADER_OPTIONS.containsKey(word)) {
                headers.add(Map.entry(HEADER_OPTIONS.get(word), valueOf(words)));
            } else if (BODY_OPTION.matcher(word).matches()) {
                implied = "POST";
                body.add(new Data(word, valueOf(words)));
            } else if (word.equals("--url-query")) {
                query.add(new Data(word, valueOf(words)));
            } else if (word.matches("-[sSiLkvfgN]*G[sSiLkvfgN]*|--get")) {
                dataIsQuery = true;
            } else if (SKIPPED_WITH_VALUE.contains(word)) {
                valueOf(words);
            } else if (!word.startsWith("-") && url == null) {
                url = word.contains("://") ? word : "http://" + word;
            }
        }
        if (url == null) {
            throw new BadRequestException("The curl command has no URL");
        }
        if (dataIsQuery) {
            query.addAll(body);
            body.clear();
            implied = "GET";
        }
        if (!query.isEmpty()) {
            url += (url.contains("?") ? "&" : "?") + joined(query);
        }
        boolean hasBody = !body.isEmpty() && body.stream().noneMatch(Data::isInAFile);
        if (hasBody
                && headers.stream().noneMatch(header -> header.getKey().equalsIgnoreCase(HttpHeaders.CONTENT_TYPE))) {
            headers.add(Map.entry(HttpHeaders.CONTENT_TYPE, body.get(0).type()));
        }
        return new PastedRequest(
                Objects.requireNonNullElse(method, implied), url, headers, hasBody ? joined(body) : null);
    }

    private static String joined(List<Data> parts) {
        return parts.stream().map(Data::text).collect(Collectors.joining("&"));
    }

    /** Takes the next word. Of {@code -XPOST} or {@code -sX} it gives {@code -X}, and leaves any value as the next word. */
    private static String splitOffValue(Deque<String> words) {
        String word = words.remove();
        Matcher option =
                Pattern.compile("(?s)-[sSiLkvfgN]*+([HXIubAedFomwxcD])(.*)").matcher(word);
        if (!option.matches()) {
            return word;
        }
        if (!option.group(2).isEmpty()) {
            words.addFirst(option.group(1).equals("I") ? "-" + option.group(2) : option.group(2));
        }
        return "-" + option.group(1);
    }

    private static String valueOf(Deque<String> words) {
        if (words.isEmpty()) {
            throw new BadRequestException("The curl command ends with an option that needs a value");
        }
        return words.remove();
    }

    private static List<String> words(String command) {
        String line = command.replaceAll("\\\\[ \\t]*+\\r?\\n", " ");
        List<String> words = new ArrayList<>();
        Matcher part = PART.matcher(line);
        StringBuilder word = null;
        for (int at = 0; at <= line.length(); ) {
            if (at == line.length() || Character.isWhitespace(line.charAt(at))) {
                Optional.ofNullable(word).map(StringBuilder::toString).ifPresent(words::add);
                word = null;
                at++;
            } else if (part.region(at, line.length()).lookingAt()) {
                word = Objects.requireNonNullElseGet(word, StringBuilder::new).append(unquoted(part));
                at = part.end();
            } else {
                throw new BadRequestException("The curl command has a quote that is not closed");
            }
        }
        return words;
    }

    private static String unquoted(Matcher part) {
        int group = IntStream.rangeClosed(1, part.groupCount())
                .filter(i -> part.group(i) != null)
                .findFirst()
                .orElseThrow();
        if (group == 2) {
            return ESCAPE.matcher(part.group(2)).replaceAll(escape -> Matcher.quoteReplacement(unescaped(escape)));
        }
        return group == 3 ? part.group(3).replaceAll("\\\\([\"\\\\$`])", "$1") : part.group(group);
    }

    private static String unescaped(MatchResult escape) {
        return switch (Objects.requireNonNullElse(escape.group(2), "")) {
            case "" -> Character.toString(Integer.parseInt(escape.group(1), 16));
            case "n" -> "\n";
            case "r" -> "\r";
            case "t" -> "\t";
            default -> escape.group(2);
        };
    }
}
