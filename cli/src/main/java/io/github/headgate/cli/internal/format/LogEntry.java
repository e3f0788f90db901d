package io.github.headgate.cli.internal.format;

import io.github.headgate.internal.binding.ValueParsers;
import java.net.URI;
import java.util.List;
import org.apache.commons.lang3.CharUtils;

/**
 * One request of a log. Text that the log does not have is empty.
 *
 * @param time in nanoseconds since 1970
 * @param address an IP address, or whatever else the log names the client by
 * @param target the path, and the query if it was asked for or is malformed
 * @param status 0 if the log has none
 * @param headers the values of those that were asked for, in that order
 */
public record LogEntry(
        long time,
        String address,
        String user,
        String method,
        String target,
        String host,
        int status,
        List<String> headers) {

    /** Whether the gateway answers this target with 400 before any filter sees it, as it does if it is no {@link URI}. */
    public static boolean isMalformed(String target) {
        for (int i = 0; i < target.length(); i++) {
            // Parsing every target would be slow, and most have none but these characters.
            if (!CharUtils.isAsciiAlphanumeric(target.charAt(i)) && "/.-_?=&".indexOf(target.charAt(i)) < 0) {
                return ValueParsers.attempt("http://host/" + target, URI::create) == null;
            }
        }
        return false;
    }

    /** Of all its text together. */
    public int length() {
        int length = address.length() + user.length() + method.length() + target.length() + host.length();
        for (String header : headers) {
            length += header.length();
        }
        return length;
    }
}
