package io.hedgerow.sim.internal.world;

import io.hedgerow.internal.env.DiskFile;
import io.hedgerow.internal.env.DiskSpace;
import io.hedgerow.sim.hardware.Disk;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps files as the page cache shows them and as a power cut would leave them. A folder is an empty entry whose name ends
 * with a slash, and the names of its files begin with that.
 */
public final class SimulatedDisk implements Disk {
    private static final long UNLIMITED = 1L << 40;

    /** A change to the directory: {@code from} is null for a creation, and {@code to} for a deletion. */
    private record Relink(
            Inode inode, @Nullable String from, @Nullable String to) {
        void applyTo(Map<String, Inode> names) {
            if (from != null) names.remove(from, inode);
            if (to != null) names.put(to, inode);
        }

        /** The folder that it changes; empty for the data directory. */
        String folder() {
            String name = to != null ? to : Objects.requireNonNull(from);
            return name.substring(0, name.lastIndexOf('/', name.length() - 2) + 1);
        }
    }

    private final Timeline timeline;
    private final String owner;
    private final SplittableRandom random;
    private final NavigableMap<String, Inode> files = new TreeMap<>();
    private final NavigableMap<String, Inode> durableFiles = new TreeMap<>();
    private final List<Relink> unsyncedRelinks = new ArrayList<>();
    private final List<Mount.Handle> openHandles = new ArrayList<>();
    private long syncNanos = 200_000;
    private long capacity = UNLIMITED;
    private boolean lying;
    private boolean failNextSync;
    private int operationsUntilInterruption;
    private Runnable interruption = () -> {};
    private Tap tap = Tap.NONE;
    private long syncs;
    private long bytesWritten;
    private long lossyPowerCuts;
    private long refusedWrites;

    SimulatedDisk(Timeline timeline, String owner) {
        this.timeline = timeline;
        this.owner = owner;
        this.random = timeline.random("disk " + owner);
    }

    @Override
    public SimulatedDisk syncLatency(Duration latency) {
        syncNanos = latency.toNanos();
        return this;
    }

    @Override
    public void fill() {
        timeline.note(owner, "disk fills up");
        capacity = usedBytes();
    }

    @Override
    public SimulatedDisk capacity(long bytes) {
        capacity = bytes;
        return this;
    }

    @Override
    public void freeSpace() {
        if (capacity != UNLIMITED) timeline.note(owner, "disk has room again");
        capacity = UNLIMITED;
    }

    @Override
    public void failNextSync() {
        failNextSync = true;
    }

    @Override
    public void lieAboutSyncingAfter(Duration delay) {
        timeline.after(delay.toNanos(), () -> lying = true);
    }

    @Override
    public void interruptAfter(int operations, Runnable action) {
        operationsUntilInterruption = operations;
        interruption = action;
    }

    @Override
    public void heal() {
        operationsUntilInterruption = 0;
        failNextSync = false;
        freeSpace();
    }

    @Override
    public void wipe() {
        timeline.note(owner, "disk is wiped");
        files.clear();
        durableFiles.clear();
        unsyncedRelinks.clear();
    }

    @Override
    public Copy copy() {
        timeline.note(owner, "disk is copied");
        NavigableMap<String, Inode> copies = new TreeMap<>();
        files.forEach((name, inode) -> copies.put(name, inode.copy(inode.identity)));
        return new DirectoryCopy(copies);
    }

    @Override
    public void putBack(Copy copy) {
        timeline.note(owner, "disk is filled from a copy");
        replaceFiles(copy, inode -> inode.copy(timeline.nextFileIdentity()));
    }

    @Override
    public void rollBack(Copy copy) {
        timeline.note(owner, "disk is rolled back");
        replaceFiles(copy, inode -> inode.copy(inode.identity));
    }

    @Override
    public void moveToNewDisk() {
        putBack(copy());
    }

    private void replaceFiles(Copy copy, UnaryOperator<Inode> copier) {
        files.clear();
        DirectoryCopy.of(copy).files().forEach((name, inode) -> files.put(name, copier.apply(inode)));
        durableFiles.clear();
        durableFiles.putAll(files);
        unsyncedRelinks.clear();
    }

    @Override
    public boolean damageLastCommit() {
        Map.Entry<String, Inode> newest = files.lowerEntry("log-1");
        if (newest == null || !newest.getKey().startsWith("log-0")) return false;
        int offset = newest.getValue().pickInLastSync(random);
        if (offset >= 0) flip(newest.getKey(), offset);
        return offset >= 0;
    }

    @Override
    public void flip(String file, int offset) {
        timeline.note(owner, "byte " + offset + " of " + file + " is damaged");
        inode(file).flip(offset, random.nextInt(Byte.SIZE));
    }

    @Override
    public List<String> files() {
        return files.keySet().stream().filter(name -> !name.endsWith("/")).toList();
    }

    @Override
    public byte[] content(String file) {
        return inode(file).content();
    }

    @Override
    public int settledSize(String file) {
        return inode(file).settledSize();
    }

    @Override
    public long usedBytes() {
        long used = 0;
        Set<Inode> counted = new HashSet<>();
        for (Inode inode : files.values()) {
            if (counted.add(inode)) used += inode.size();
        }
        return used;
    }

    @Override
    public long syncs() {
        return syncs;
    }

    @Override
    public long bytesWritten() {
        return bytesWritten;
    }

    @Override
    public long lossyPowerCuts() {
        return lossyPowerCuts;
    }

    @Override
    public long refusedWrites() {
        return refusedWrites;
    }

    /** The names under which the latest process opened the files that it has yet to close. */
    public List<String> openFiles() {
        return openHandles.stream().map(handle -> handle.name).toList();
    }

    private Inode inode(String file) {
        Inode inode = files.get(file);
        if (inode == null) throw new IllegalArgumentException(owner + " has no file " + file + ", only " + files());
        return inode;
    }

    void losePower() {
        double survival = lying ? 0 : random.nextInt(4) / 4.0;
        for (Relink relink : unsyncedRelinks) {
            if (random.nextBoolean()) relink.applyTo(durableFiles);
        }
        unsyncedRelinks.clear();
        durableFiles
                .keySet()
                .removeAll(durableFiles.keySet().stream()
                        .filter(name -> name.contains("/")
                                && !durableFiles.containsKey(name.substring(0, name.indexOf('/') + 1)))
                        .collect(Collectors.toSet()));
        boolean lossy = !files.equals(durableFiles);
        files.clear();
        files.putAll(durableFiles);
        for (Inode inode : files.values()) {
            inode.writeBackSome(random, survival);
            lossy |= inode.dropCache();
        }
        if (lossy) lossyPowerCuts++;
    }

    /** The directory as one process sees it: once that is dead, whatever is left on its stack can change nothing. */
    /** Tells this tap, in place of an earlier one, of each sync of the data directory. */
    public void tapWith(Tap next) {
        tap = next;
    }

    Mount mount(BooleanSupplier dead) {
        openHandles.clear();
        return new Mount(dead, "");
    }

    final class Mount implements io.hedgerow.internal.env.Disk {
        private final BooleanSupplier dead;

        private final String folder;

        Mount(BooleanSupplier dead, String folder) {
            this.folder = folder;
            this.dead = dead;
        }

        private void checkAlive() {
            if (dead.getAsBoolean()) throw new ProcessDeath();
            timeline.mayThrow("in a file operation");
        }

        /** Begins a change, and returns whether it is the one to be interrupted. */
        private boolean beginChange() {
            checkAlive();
            return operationsUntilInterruption > 0 && --operationsUntilInterruption == 0;
        }

        private void interrupt(String operation) {
            timeline.note(owner, "is interrupted while it " + operation);
            interruption.run();
            checkAlive();
        }

        private void relink(Inode inode, @Nullable String from, @Nullable String to) {
            boolean interrupted = beginChange();
            Relink relink = new Relink(inode, from, to);
            relink.applyTo(files);
            unsyncedRelinks.add(relink);
            if (interrupted) interrupt(from == null ? "creates " + to : (to == null ? "deletes " : "renames ") + from);
        }

        private Inode existing(String name) throws NoSuchFileException {
            checkAlive();
            Inode inode = files.get(folder + name);
            if (inode == null) throw new NoSuchFileException(describe(name));
            return inode;
        }

        private long freeBytes() {
            return capacity == UNLIMITED ? UNLIMITED : Math.max(0, capacity - usedBytes());
        }

        private DiskFullException full(String name) {
            refusedWrites++;
            return new DiskFullException(describe(name) + ": no space left on device", null);
        }

        private void payForSync() {
            syncs++;
            timeline.spend(syncNanos);
        }

        @Override
        public List<String> list() throws IOException {
            requireFolder();
            return files.tailMap(folder, false).keySet().stream()
                    .takeWhile(name -> name.startsWith(folder))
                    .map(name -> name.substring(folder.length()))
                    .filter(name -> name.indexOf('/') < 0 || name.endsWith("/"))
                    .map(name -> name.replace("/", ""))
                    .sorted()
                    .toList();
        }

        private void requireFolder() throws NoSuchFileException {
            if (folder.isEmpty()) checkAlive();
            else existing("");
        }

        @Override
        public Mount folder(String name) {
            return new Mount(dead, name + "/");
        }

        @Override
        public Mount createFolder(String name) throws IOException {
            if (!files.containsKey(name + "/")) create(name + "/").close();
            return folder(name);
        }

        @Override
        public void deleteFolder(String name) throws IOException {
            if (!files.containsKey(name + "/")) return;
            for (String file : folder(name).list()) folder(name).delete(file);
            delete(name + "/");
        }

        @Override
        public void link(String name, io.hedgerow.internal.env.Disk target, String newName) throws IOException {
            Mount other = (Mount) target;
            other.requireFolder();
            if (files.containsKey(other.folder + newName))
                throw new FileAlreadyExistsException(other.describe(newName));
            relink(existing(name), null, other.folder + newName);
        }

        @Override
        public Optional<Path> path() {
            return Optional.empty();
        }

        @Override
        public DiskFile open(String name) throws IOException {
            return new Handle(name, existing(name));
        }

        @Override
        public DiskFile create(String name) throws IOException {
            requireFolder();
            if (freeBytes() == 0 && random.nextBoolean()) throw full(name);
            Inode inode = new Inode(timeline.nextFileIdentity());
            relink(inode, null, folder + name);
            return new Handle(name, inode);
        }

        @Override
        public void rename(String from, String to) throws IOException {
            relink(existing(from), folder + from, folder + to);
        }

        @Override
        public void delete(String name) {
            Inode inode = files.get(folder + name);
            if (inode != null) relink(inode, folder + name, null);
        }

        @Override
        public void syncDirectory() {
            if (beginChange()) interrupt("syncs the directory");
            payForSync();
            for (Relink relink : unsyncedRelinks) {
                if (relink.folder().equals(folder)) relink.applyTo(durableFiles);
            }
            unsyncedRelinks.removeIf(relink -> relink.folder().equals(folder));
            if (folder.isEmpty()) tap.directorySynced(SimulatedDisk.this);
        }

        @Override
        public long identityOf(String name) throws IOException {
            return existing(name).identity;
        }

        @Override
        public DiskSpace space() {
            return new DiskSpace(capacity, freeBytes());
        }

        @Override
        public String describe(String name) {
            return owner + ":/" + folder + name;
        }

        private final class Handle implements DiskFile {
            private final String name;
            private final Inode inode;
            private boolean closed;

            Handle(String name, Inode inode) {
                this.name = name;
                this.inode = inode;
                openHandles.add(this);
            }

            private void checkOpen() throws IOException {
                checkAlive();
                if (closed) throw new IOException(describe(name) + " is closed");
            }

            @Override
            public long size() throws IOException {
                checkOpen();
                return inode.size();
            }

            @Override
            public void read(ByteBuffer into, long offset) throws IOException {
                checkOpen();
                inode.read(into, offset);
            }

            @Override
            public void write(ByteBuffer from, long offset) throws IOException {
                checkOpen();
                int fitting = (int) Math.max(0, Math.min(from.remaining(), inode.size() + freeBytes() - offset));
                int start = Math.toIntExact(offset);
                int first = 0;
                if (beginChange()) {
                    // The kernel copies whole pages, so a write is never cut inside a sector.
                    first = Math.max(0, (start + random.nextInt(fitting + 1) & -Inode.SECTOR) - start);
                    inode.write(from, start, first);
                    interrupt("writes " + name);
                }
                inode.write(from, start + first, fitting - first);
                bytesWritten += fitting;
                timeline.mayThrow("after a write");
                if (from.hasRemaining()) throw full(name);
            }

            @Override
            public void sync() throws IOException {
                checkOpen();
                if (beginChange()) interrupt("syncs " + name);
                payForSync();
                if (failNextSync) {
                    failNextSync = false;
                    timeline.note(owner, "fails to sync " + name);
                    inode.writeBackSome(random, 0.5);
                    throw new FailedSyncException(describe(name));
                }
                if (!lying || inode.hasGrown()) inode.sync();
            }

            @Override
            public void close() {
                closed = true;
                openHandles.remove(this);
            }
        }
    }
}
