package io.github.headgate.internal.directory;

import org.springframework.util.StringUtils;

/** The directory answered, but not with a consumer that Headgate can use. The message is safe to log. */
final class MalformedAnswerException extends RuntimeException {

    private static final long serialVersionUID = 1;
    private static final int LONGEST_QUOTED = 100;

    MalformedAnswerException(String cause) {
        super(cause);
    }

    static String quoted(Object value) {
        return "'" + StringUtils.truncate(value.toString(), LONGEST_QUOTED).replaceAll("\\p{Cntrl}", "?") + "'";
    }
}
