package io.github.headgate.cli.internal.format;

import java.util.List;

/**
 * One request of a log. Text that the log does not have is empty.
 *
 * @param time in nanoseconds since 1970
 * @param address an IP address, or whatever else the log names the client by
 * @param target the path, and the query if it was asked for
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

    /** Of all its text together. */
    public int length() {
        int length = address.length() + user.length() + method.length() + target.length() + host.length();
        for (String header : headers) {
            length += header.length();
        }
        return length;
    }
}
