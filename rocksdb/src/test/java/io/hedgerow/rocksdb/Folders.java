package io.hedgerow.rocksdb;

import io.hedgerow.api.Folder;
import io.hedgerow.sim.parts.LocalFolder;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** Makes folders under a test's directory, and tampers with them. */
final class Folders {
    private final Path parent;
    private int made;

    Folders(Path parent) {
        this.parent = parent;
    }

    LocalFolder next() throws IOException {
        return new LocalFolder(parent.resolve("folder-" + made++));
    }

    /** With files of its own, so that damage to one leaves the other whole. */
    LocalFolder copyOf(Folder original) throws IOException {
        LocalFolder copy = next();
        for (String name : original.list()) original.copy(name, copy);
        return copy;
    }

    static Path path(Folder folder, String name) {
        return folder.path().orElseThrow().resolve(name);
    }

    static void flipBit(Folder folder, String name, long offset, int bit) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path(folder, name).toFile(), "rw")) {
            file.seek(offset);
            int flipped = file.read() ^ (1 << bit);
            file.seek(offset);
            file.write(flipped);
        }
    }

    static Map<String, Integer> fingerprints(Folder folder) throws IOException {
        Map<String, Integer> found = new TreeMap<>();
        for (String name : folder.list()) found.put(name, Arrays.hashCode(Files.readAllBytes(path(folder, name))));
        return found;
    }
}
