package io.github.headgate.internal.reload;

import org.springframework.boot.context.config.ConfigDataNotFoundException;
import org.springframework.core.NestedExceptionUtils;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Files that cannot be taken as they are. The message is for operators, and quotes nothing from them. */
public final class RefusedFileException extends RuntimeException {

    private static final long serialVersionUID = 1;

    RefusedFileException(String reason) {
        super(reason);
    }

    static RefusedFileException unreadable(RuntimeException failure) {
        return new RefusedFileException("The configuration files cannot be read: "
                + (failure instanceof ConfigDataNotFoundException missing
                        ? missing.getReferenceDescription() + " is missing."
                        : describe(failure)));
    }

    /** Leaves out the failure's message, which may quote a line of the file or a URL with a password. */
    public static String describe(RuntimeException failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        if (cause instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
            Mark mark = yaml.getProblemMark();
            return "a YAML file is malformed at line " + (mark.getLine() + 1) + ", column " + (mark.getColumn() + 1)
                    + ". Check the indentation there.";
        }
        return cause.getClass().getName() + ".";
    }
}
