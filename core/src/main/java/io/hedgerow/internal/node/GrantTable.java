package io.hedgerow.internal.node;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.history.Grant;
import io.hedgerow.internal.identity.SmallFile;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that a witness knows of the groups: for each, the grant of the latest epoch that anybody has asked about. It is one
 * small file, which is replaced whole, so all the requests that arrive during one sync share the next. It belongs to the
 * loop.
 */
final class GrantTable {
    private static final Logger LOG = LoggerFactory.getLogger(GrantTable.class);
    private static final String FILE = "grants";
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /**
     * The file's content.
     *
     * @param witness the storage id of the witness that gave these grants
     * @param syncs how often the file has been replaced, by which the voters notice if it goes back
     */
    record Image(long witness, long syncs, Map<Long, Grant> grants) {
        /** The table of this witness, or null if it is missing or damaged. */
        static @Nullable Image load(Disk disk, long witness) throws IOException {
            Decoder in = disk.list().contains(FILE) ? SmallFile.read(disk, FILE) : null;
            try {
                if (in == null || in.i64() != witness) return null;
                long syncs = in.varint();
                Map<Long, Grant> grants = new TreeMap<>();
                for (int left = in.length(); left > 0; left--) grants.put(in.varint(), Grant.read(in));
                return new Image(witness, syncs, grants);
            } catch (MalformedException damaged) {
                return null;
            }
        }

        void save(Disk disk) throws IOException {
            Encoder out = new Encoder().i64(witness).varint(syncs).varint(grants.size());
            grants.forEach((group, grant) -> grant.write(out.varint(group)));
            SmallFile.write(disk, FILE, out);
            disk.syncDirectory();
        }
    }

    private final Environment environment;
    private final BiConsumer<Long, Grant> onSynced;
    private final Consumer<Exception> onFailure;
    /** Requests that have been accepted, of which nobody may hear yet. */
    private final Map<Long, Grant> unsynced = new TreeMap<>();

    private Image synced;
    private boolean saving;
    private boolean closed;
    private volatile String obstacle = "";

    /** {@code onSynced} is told of each new grant, with its group. */
    GrantTable(Image saved, Environment environment, BiConsumer<Long, Grant> onSynced, Consumer<Exception> onFailure) {
        this.environment = environment;
        this.onSynced = onSynced;
        this.onFailure = onFailure;
        synced = saved;
    }

    /**
     * Takes a request, which wins only if it is the first for its epoch and no later epoch has a grant.
     *
     * @return the group's grant, or null if that is not synced yet. Were it lost in a crash, both halves could get one.
     */
    @Nullable
    Grant ask(long group, Grant wanted) {
        Grant held = unsynced.getOrDefault(group, synced.grants.getOrDefault(group, Grant.NONE));
        if (wanted.epoch() > held.epoch()) {
            unsynced.put(group, wanted);
            saveSoon();
        }
        return unsynced.containsKey(group) ? null : held;
    }

    /** The synced grants, by group. */
    Map<Long, Grant> grants() {
        return synced.grants;
    }

    long syncs() {
        return synced.syncs;
    }

    boolean isSynced() {
        return unsynced.isEmpty();
    }

    /** What keeps it from saving, or nothing. */
    String obstacle() {
        return obstacle;
    }

    /** Starts no more writes. */
    void close() {
        closed = true;
    }

    private void saveSoon() {
        if (saving) return;
        saving = true;
        environment.loop().execute(this::save);
    }

    private void save() {
        if (closed) return;
        Map<Long, Grant> news = new TreeMap<>(unsynced);
        Map<Long, Grant> all = new TreeMap<>(synced.grants);
        all.putAll(news);
        Image next = new Image(synced.witness, synced.syncs + 1, all);
        Loop loop = environment.loop();
        environment.fileWorker().execute(() -> {
            try {
                next.save(environment.disk());
                obstacle = "";
                loop.execute(() -> saved(next, news));
            } catch (DiskFullException e) {
                if (obstacle.isEmpty())
                    LOG.error("{}. The witness grants nothing until space is freed.", e.getMessage());
                obstacle = String.valueOf(e.getMessage());
                loop.execute(() -> loop.schedule(RETRY_NANOS, this::save));
            } catch (IOException e) {
                loop.execute(() -> onFailure.accept(e));
            }
        });
    }

    private void saved(Image image, Map<Long, Grant> news) {
        synced = image;
        saving = false;
        news.forEach(unsynced::remove);
        if (!closed) news.forEach(onSynced);
        if (!unsynced.isEmpty()) saveSoon();
    }
}
