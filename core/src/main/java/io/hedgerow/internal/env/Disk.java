package io.hedgerow.internal.env;

import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/**
 * A flat directory of files, for any thread. A crash may undo any creation, renaming or deletion made since the last
 * {@link #syncDirectory}. Whatever finds no room throws {@link DiskFullException}.
 */
public interface Disk {
    /** The names of the files, sorted. */
    List<String> list() throws IOException;

    /** Opens a file for reading and writing; throws {@link NoSuchFileException} if there is none. */
    DiskFile open(String name) throws IOException;

    /** Opens an empty file, in place of any of that name. */
    DiskFile create(String name) throws IOException;

    /** Renames atomically, replacing any file called {@code to}. */
    void rename(String from, String to) throws IOException;

    /** Deletes a file if it exists. Open handles keep working. */
    void delete(String name) throws IOException;

    void syncDirectory() throws IOException;

    /**
     * A number that tells a file from a copy of it. It stays the same, through restarts and remounts, for as long as the
     * file is not written to.
     */
    long identityOf(String name) throws IOException;

    DiskSpace space() throws IOException;

    /** A file's full name, for messages. */
    String describe(String name);
}
