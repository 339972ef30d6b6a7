package io.hedgerow.api;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A flat folder in a member's data directory, which Hedgerow lends to a {@link DiskStateMachine}. Nothing in it needs to be
 * synced. Any thread may use it. Whatever finds no room throws {@code DiskFullException}.
 */
public interface Folder {
    /** The names of its files, sorted. */
    List<String> list() throws IOException;

    long length(String name) throws IOException;

    /** Opens a file for reading. Skipping in the stream costs nothing. */
    InputStream read(String name) throws IOException;

    /**
     * Makes an empty file, in place of any of that name. Other links to the old file keep its content.
     *
     * @param name 1 to 200 ASCII letters, digits, dots, dashes and underscores, of which the first is no dot
     */
    OutputStream create(String name) throws IOException;

    /** Deletes a file if it exists. Other links to it stay. */
    void delete(String name) throws IOException;

    /** Gives a file the same name in another folder too, at no cost. Nobody may change the file afterwards. */
    void link(String name, Folder target) throws IOException;

    /** Copies a file into another folder, where it may be changed. */
    default void copy(String name, Folder target) throws IOException {
        try (InputStream in = read(name);
                OutputStream out = target.create(name)) {
            in.transferTo(out);
        }
    }

    /** Where it is, for an engine that opens its own files. It is empty in the simulator, whose disks are not real. */
    Optional<Path> path();

    /** Does what throwing a {@link DamagedStateException} does, for damage that is found on a thread of the machine's own. */
    void reportDamage(String what);
}
