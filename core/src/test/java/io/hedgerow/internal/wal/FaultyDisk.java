package io.hedgerow.internal.wal;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.env.DiskSpace;
import io.hedgerow.spi.DiskFullException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A disk in memory with a page cache, which loses power, fails a sync or fills up when told to. */
public final class FaultyDisk implements Disk {
    private static final int SECTOR = 512;

    private final Random random;
    private final Map<String, Content> files = new TreeMap<>();
    private final Map<String, Content> durableFiles = new TreeMap<>();
    private final List<Consumer<Map<String, Content>>> unsyncedNames = new ArrayList<>();

    /** The change with this number fails, as do all after it. */
    long failAt = Long.MAX_VALUE;

    long changes;
    int writes;
    int syncs;
    int openFiles;
    boolean full;

    public FaultyDisk(long seed) {
        random = new Random(seed);
    }

    /** Each unsynced sector and name is kept or lost by chance. */
    public void losePower() {
        for (Consumer<Map<String, Content>> change : unsyncedNames) {
            if (random.nextBoolean()) change.accept(durableFiles);
        }
        unsyncedNames.clear();
        files.clear();
        files.putAll(durableFiles);
        for (Content content : files.values()) {
            content.writeBack(random::nextBoolean);
            content.cached = content.durable.clone();
        }
    }

    byte[] bytes(String name) {
        return files.get(name).cached;
    }

    /** Changes a file behind its user's back. */
    void replace(String name, byte[] bytes) {
        Content content = files.computeIfAbsent(name, absent -> new Content());
        content.cached = bytes;
        content.durable = bytes.clone();
        durableFiles.put(name, content);
    }

    void flip(String name, int offset, int bit) {
        bytes(name)[offset] ^= (byte) (1 << bit);
        replace(name, bytes(name));
    }

    void zero(String name, int from, int to) {
        Arrays.fill(bytes(name), from, to, (byte) 0);
        replace(name, bytes(name));
    }

    List<String> segments() {
        return list().stream().filter(Segment.NAME.asMatchPredicate()).toList();
    }

    @Override
    public List<String> list() {
        return List.copyOf(files.keySet());
    }

    @Override
    public DiskFile open(String name) throws IOException {
        if (!files.containsKey(name)) throw new NoSuchFileException(name);
        openFiles++;
        return files.get(name);
    }

    @Override
    public DiskFile create(String name) throws IOException {
        Content content = new Content();
        changeNames(names -> names.put(name, content));
        return open(name);
    }

    @Override
    public void rename(String from, String to) throws IOException {
        Content content = Objects.requireNonNull(files.get(from));
        changeNames(names -> {
            names.values().remove(content);
            names.put(to, content);
        });
    }

    @Override
    public void delete(String name) throws IOException {
        changeNames(names -> names.remove(name));
    }

    @Override
    public void syncDirectory() throws IOException {
        change();
        unsyncedNames.forEach(change -> change.accept(durableFiles));
        unsyncedNames.clear();
    }

    @Override
    public long identityOf(String name) {
        throw new UnsupportedOperationException("the log does not ask");
    }

    @Override
    public DiskSpace space() {
        return new DiskSpace(1L << 40, 1L << 40);
    }

    @Override
    public String describe(String name) {
        return "/data/" + name;
    }

    private void changeNames(Consumer<Map<String, Content>> change) throws IOException {
        change();
        change.accept(files);
        unsyncedNames.add(change);
    }

    private void change() throws IOException {
        if (++changes >= failAt) throw new IOException("Input/output error");
    }

    private final class Content implements DiskFile {
        private final BitSet dirty = new BitSet();
        private byte[] cached = {};
        private byte[] durable = {};

        @Override
        public long size() {
            return cached.length;
        }

        @Override
        public void read(ByteBuffer into, long offset) throws IOException {
            if (offset + into.remaining() > cached.length) throw new EOFException();
            into.put(cached, (int) offset, into.remaining());
        }

        @Override
        public void write(ByteBuffer from, long offset) throws IOException {
            change();
            writes++;
            int end = (int) offset + from.remaining();
            if (end > cached.length) {
                if (full) throw new DiskFullException("no room", null);
                cached = Arrays.copyOf(cached, end);
            }
            from.get(cached, (int) offset, from.remaining());
            dirty.set((int) offset / SECTOR, (end + SECTOR - 1) / SECTOR);
        }

        @Override
        public void sync() throws IOException {
            syncs++;
            // As on Linux, a failure leaves the unwritten pages in the cache and marks them clean.
            if (changes + 1 == failAt) writeBack(random::nextBoolean);
            change();
            writeBack(() -> true);
        }

        @Override
        public void close() {
            openFiles--;
        }

        void writeBack(BooleanSupplier succeeds) {
            dirty.stream().map(sector -> sector * SECTOR).forEach(start -> {
                if (!succeeds.getAsBoolean()) return;
                int end = Math.min(start + SECTOR, cached.length);
                if (end > durable.length) durable = Arrays.copyOf(durable, end);
                System.arraycopy(cached, start, durable, start, end - start);
            });
            dirty.clear();
        }
    }

    @Override
    public Disk folder(String name) {
        throw new UnsupportedOperationException("the log has no folders");
    }

    @Override
    public Disk createFolder(String name) {
        return folder(name);
    }

    @Override
    public void deleteFolder(String name) {
        folder(name);
    }

    @Override
    public void link(String name, Disk target, String newName) {
        folder(name);
    }

    @Override
    public Optional<Path> path() {
        return Optional.empty();
    }
}
