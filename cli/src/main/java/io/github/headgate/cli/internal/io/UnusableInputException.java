package io.github.headgate.cli.internal.io;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** A file that cannot be read as what it was given for. The message is all that the user sees. */
public final class UnusableInputException extends RuntimeException {

    private static final long serialVersionUID = 1;

    public UnusableInputException(String message) {
        super(message);
    }

    /** Says in plain words what the JDK says only by the type of its exception. */
    public static UnusableInputException of(Object file, IOException failure) {
        String why = failure instanceof NoSuchFileException
                ? "there is no such file or directory"
                : failure instanceof AccessDeniedException
                        ? "permission is denied"
                        : failure instanceof EOFException ? "it is cut off before its end" : failure.getMessage();
        return new UnusableInputException(file + ": " + why + ".");
    }
}
