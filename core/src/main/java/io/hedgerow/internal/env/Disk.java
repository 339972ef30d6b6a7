package io.hedgerow.internal.env;

import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A directory of files and of flat folders, for any thread. A crash may undo any creation, renaming or deletion made since the last
 * {@link #syncDirectory}. Whatever finds no room throws {@link DiskFullException}.
 */
public interface Disk {
    /** The names of the files and folders, sorted. */
    List<String> list() throws IOException;

    /** Opens a file for reading and writing; throws {@link NoSuchFileException} if there is none. */
    DiskFile open(String name) throws IOException;

    /** Opens an empty file, in place of any of that name. */
    DiskFile create(String name) throws IOException;

    /** Renames atomically, replacing any file called {@code to}. */
    void rename(String from, String to) throws IOException;

    /** Deletes a file if it exists. Open handles keep working. */
    void delete(String name) throws IOException;

    /** Makes the names in this directory durable, and not those inside its folders. */
    void syncDirectory() throws IOException;

    /** A handle on a folder in this directory, which need not exist. */
    Disk folder(String name);

    /** Makes a folder, unless it exists. */
    Disk createFolder(String name) throws IOException;

    /** Deletes a folder and all in it, if it exists. */
    void deleteFolder(String name) throws IOException;

    /** Gives a file a further name, in a folder of the same data directory. That name must be free. */
    void link(String name, Disk target, String newName) throws IOException;

    /** Where it is, if it is real. */
    Optional<Path> path();

    /**
     * A number that tells a file from a copy of it. It stays the same, through restarts and remounts, for as long as the
     * file is not written to.
     */
    long identityOf(String name) throws IOException;

    DiskSpace space() throws IOException;

    /** A file's full name, for messages. */
    String describe(String name);
}
