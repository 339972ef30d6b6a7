package io.hedgerow.rocksdb;

import io.hedgerow.files.FileErrors;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32;
import org.rocksdb.RocksDB;
import org.rocksdb.util.Environment;

/**
 * Loads RocksDB's native library. RocksDB's own loader unpacks a new copy at each start, which is slow, and leaves it behind
 * if the process is killed. This one keeps a single copy of each version for each user in the temporary directory. Where
 * that cannot be used, it unpacks into the machine's work folder, which is emptied at each start.
 */
final class NativeLibrary {
    static final String DIRECTORY_PROPERTY = "hedgerow.rocksdb.libraryDir";

    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");
    private static final int BUFFER_BYTES = 64 << 10;

    private static boolean loaded;

    private NativeLibrary() {}

    /** It may be tried again after a failure. */
    static synchronized void load(Path work) throws IOException {
        if (loaded) return;
        if (RocksDB.rocksdbVersion() == null) { // otherwise the application has loaded it
            URL packed = findPacked();
            Path parent = Path.of(System.getProperty(DIRECTORY_PROPERTY, System.getProperty("java.io.tmpdir")));
            try {
                loadKeptCopy(packed, parent.toAbsolutePath(), Files.getOwner(work));
            } catch (IOException | UnsatisfiedLinkError | OverlappingFileLockException unusable) {
                loadPassingCopy(packed, work.toAbsolutePath(), "In " + parent + ": " + FileErrors.describe(unusable));
            }
        }
        loaded = true;
    }

    private static URL findPacked() throws IOException {
        try {
            URL packed = RocksDB.class.getResource("/" + Environment.getJniLibraryFileName("rocksdb"));
            if (packed != null) return packed;
        } catch (UnsupportedOperationException unknown) {
            throw new IOException("RocksDB has no native library for " + platform(), unknown);
        }
        throw new IOException("the class path has no native library of RocksDB for " + platform());
    }

    private static String platform() {
        return System.getProperty("os.name") + " on " + System.getProperty("os.arch");
    }

    private static void loadKeptCopy(URL packed, Path parent, UserPrincipal user) throws IOException {
        long checksum = checksumOf(packed);
        String name = "hedgerow-rocksdb-" + user.getName().replaceAll("\\W", "_") + "-" + Long.toHexString(checksum);
        Path directory = privateDirectory(parent.resolve(name), user);
        Path library = directory.resolve(fileName());
        if (!isWhole(library, checksum)) {
            try (FileChannel lock =
                    FileChannel.open(directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock.lock(); // closing the channel releases it, and so does a kill
                if (!isWhole(library, checksum)) replace(packed, library);
            }
        }
        RocksDB.loadLibrary(List.of(directory.toString()));
    }

    /** Whoever else could write there could have this process run their code. */
    private static Path privateDirectory(Path directory, UserPrincipal user) throws IOException {
        if (!directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return Files.createDirectories(directory); // Windows gives each user a temporary directory
        }
        try {
            return Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(PRIVATE));
        } catch (FileAlreadyExistsException exists) {
            PosixFileAttributes found =
                    Files.readAttributes(directory, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (found.isDirectory() && found.owner().equals(user) && PRIVATE.equals(found.permissions())) {
                return directory;
            }
            throw new IOException(directory + " is not private to " + user.getName(), exists);
        }
    }

    /** By renaming, since writing over a library crashes the processes that have loaded it. */
    private static void replace(URL packed, Path library) throws IOException {
        Path partial = library.resolveSibling("partial");
        try {
            unpack(packed, partial);
            Files.move(partial, library, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static void loadPassingCopy(URL packed, Path work, String earlierFailure) throws IOException {
        Path library = work.resolve(fileName());
        try {
            unpack(packed, library);
            RocksDB.loadLibrary(List.of(work.toString()));
        } catch (IOException | UnsatisfiedLinkError failure) {
            String message = "cannot load RocksDB's native library for " + platform() + ". " + earlierFailure + ". In "
                    + work + ": "
                    + FileErrors.describe(failure)
                    + ". It needs the C++ runtime (libstdc++), and a directory that has room and is"
                    + " not mounted noexec, which -D" + DIRECTORY_PROPERTY + " may name";
            boolean full = Errors.saysNoRoom(String.valueOf(failure.getMessage()));
            throw full ? new DiskFullException(message, failure) : new IOException(message, failure);
        } finally {
            library.toFile().delete(); // a loaded library needs no name, except on Windows, where this fails
        }
    }

    /** What {@link RocksDB#loadLibrary(List)} looks for, which is not the name in the jar. */
    private static String fileName() {
        return Environment.getJniLibraryFileName("rocksdbjni");
    }

    private static void unpack(URL packed, Path file) throws IOException {
        try (InputStream in = packed.openStream();
                OutputStream out = Files.newOutputStream(file)) {
            in.transferTo(out);
        }
    }

    private static boolean isWhole(Path library, long checksum) throws IOException {
        if (!Files.isRegularFile(library)) return false;
        try (InputStream in = Files.newInputStream(library)) {
            return checksumOf(in) == checksum;
        }
    }

    /** A jar lists each entry's checksum, so there it costs no unpacking. */
    private static long checksumOf(URL packed) throws IOException {
        if (packed.openConnection() instanceof JarURLConnection jar
                && jar.getJarEntry().getCrc() >= 0) {
            return jar.getJarEntry().getCrc();
        }
        try (InputStream in = packed.openStream()) {
            return checksumOf(in);
        }
    }

    private static long checksumOf(InputStream in) throws IOException {
        CRC32 checksum = new CRC32();
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) checksum.update(buffer, 0, count);
        return checksum.getValue();
    }
}
