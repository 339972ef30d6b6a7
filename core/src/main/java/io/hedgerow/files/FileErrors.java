package io.hedgerow.files;

import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;

/** Puts failures into words. For the commonest troubles with files, the JDK's message is a path and nothing else. */
public final class FileErrors {
    private FileErrors() {}

    /** The failure's message, with the cause added if that is only told by its class. */
    public static String describe(Throwable failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        return failure instanceof FileSystemException file && file.getReason() == null
                ? message + ": " + reason(file)
                : message;
    }

    /** The cause alone, for a sentence that has already named the file. */
    public static String reason(Throwable failure) {
        if (!(failure instanceof FileSystemException file)) return describe(failure);
        if (file.getReason() != null) return file.getReason();
        if (file instanceof AccessDeniedException) return "permission denied";
        if (file instanceof NoSuchFileException) return "no such file or directory";
        if (file instanceof FileAlreadyExistsException) return "something of that name is in the way";
        if (file instanceof NotDirectoryException) return "it is not a directory";
        if (file instanceof DirectoryNotEmptyException) return "the directory is not empty";
        return file.getClass().getSimpleName();
    }
}
