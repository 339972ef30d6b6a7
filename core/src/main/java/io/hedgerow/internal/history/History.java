package io.hedgerow.internal.history;

import io.hedgerow.api.Protocol;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.BatchId;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.zip.CRC32C;

/**
 * Everything that follows from what a group has decided, apart from the state machines. It is the same on every replica.
 *
 * <p>A protocol decides numbered <i>slots</i>, and the <i>prefix</i> is the last slot with no undecided one before it.
 * Slots may repeat or reorder batches. The history lets each batch take effect once, in the order in which its
 * <i>origin</i> (the member that made it) numbered it, and gives each of its commands the next <i>position</i>.
 *
 * <p>It belongs to the loop.
 */
public final class History {
    /** The last batch of one origin that took effect. */
    private record Row(long incarnation, long sequence) {}

    private static final Row NO_ROW = new Row(0, 0);
    private static final long MIX = 0x9E3779B97F4A7C15L;

    private final Function<Protocol, Algorithm<?, ?>> algorithms;
    private final Map<Long, Row> rows = new TreeMap<>();
    private long prefix;
    private long position;
    private long checksum;
    private long checksumAtPosition;
    private Configuration configuration;
    private Epoch<?, ?> epoch;
    private Lease lease = Lease.NONE;
    private Control.Favour favour = new Control.Favour(0, Host.NOBODY);

    /** A history whose first epoch begins after the given slot and position. */
    public History(Function<Protocol, Algorithm<?, ?>> algorithms, Configuration first, long prefix, long position) {
        this.algorithms = algorithms;
        this.prefix = prefix;
        this.position = position;
        configuration = first;
        epoch = Epoch.begin(algorithms.apply(first.protocol()), first.voters(), prefix + 1);
    }

    public History(Function<Protocol, Algorithm<?, ?>> algorithms, byte[] image) {
        this.algorithms = algorithms;
        Decoder in = new Decoder(image);
        prefix = in.varint();
        position = in.varint();
        checksum = in.i64();
        configuration = Configuration.read(in);
        lease = Lease.read(in);
        favour = new Control.Favour(in.varint(), in.i64());
        for (int left = in.length(); left > 0; left--) rows.put(in.i64(), new Row(in.varint(), in.varint()));
        epoch = Epoch.read(algorithms.apply(configuration.protocol()), in);
        // Release 1.0.0 neither writes nor reads what follows.
        if (in.remaining() > 0) checksumAtPosition = in.i64();
    }

    public byte[] image() {
        Encoder out = new Encoder().varint(prefix).varint(position).i64(checksum);
        configuration.write(out);
        lease.write(out);
        out.varint(favour.version()).i64(favour.member()).varint(rows.size());
        rows.forEach((origin, row) -> out.i64(origin).varint(row.incarnation).varint(row.sequence));
        epoch.agreed().write(out);
        return out.i64(checksumAtPosition).toByteArray();
    }

    /** The history that a snapshot of this group holds. */
    public History read(byte[] image) {
        return new History(algorithms, image);
    }

    /** Takes over a history that is further on. */
    public void jumpTo(History later) {
        if (later.prefix <= prefix
                || later.position < position
                || later.configuration.version() < configuration.version()) {
            throw new InvariantViolation(
                    "a snapshot would take the history back", prefix, position, later.prefix, later.position);
        }
        rows.clear();
        rows.putAll(later.rows);
        prefix = later.prefix;
        position = later.position;
        checksum = later.checksum;
        checksumAtPosition = later.checksumAtPosition;
        configuration = later.configuration;
        epoch = later.epoch;
        lease = later.lease;
        favour = later.favour;
    }

    /** Moves the prefix over the next decision, and says which of its batches took effect. */
    public Entry advance(Decision decision) {
        if (!decision.follows(prefix)) throw new InvariantViolation("gap in the history", prefix, decision);
        Value value = decision.value();
        Entry entry = new Entry(decision, position, new BitSet());
        prefix = decision.slot();
        epoch.agreed().fold(prefix, value);
        if (value.isEmpty()) return entry;

        checksum = chain(value);
        Voters voters = epoch.agreed().voters();
        if (value.note().length > 0 && !voters.equals(configuration.voters())) {
            configuration = configuration.withVoters(voters);
        }
        for (int index = 0; index < value.batches().size(); index++) {
            if (accept(value.batches().get(index))) entry.accepted().set(index);
        }
        if (position != entry.positionBefore()) checksumAtPosition = checksum;
        return entry;
    }

    /** Whether a batch of commands has taken effect, or has been overtaken so that it never can. */
    public boolean isPast(BatchId id) {
        Row row = rows.getOrDefault(id.origin(), NO_ROW);
        return id.incarnation() < row.incarnation
                || (id.incarnation() == row.incarnation && id.sequence() <= row.sequence);
    }

    /** The incarnation of the last batch of commands from this member that took effect, or 0. */
    public long incarnationOf(long origin) {
        return rows.getOrDefault(origin, NO_ROW).incarnation;
    }

    public long prefix() {
        return prefix;
    }

    public long position() {
        return position;
    }

    public long checksum() {
        return checksum;
    }

    /** The checksum as it was when the position last moved. Slots that hold no command go on changing the other. */
    public long checksumAtPosition() {
        return checksumAtPosition;
    }

    public Configuration configuration() {
        return configuration;
    }

    public Epoch<?, ?> epoch() {
        return epoch;
    }

    public Lease lease() {
        return lease;
    }

    /** The favoured member, if any, with the version that the next change must name. */
    public Control.Favour favour() {
        return favour;
    }

    private boolean accept(Batch batch) {
        BatchId id = batch.id();
        if (!configuration.includes(id.origin())) return false;
        if (Control.isControl(id)) return obey(id, Control.decode(batch.body()));
        Row row = rows.getOrDefault(id.origin(), NO_ROW);
        long expected = id.incarnation() == row.incarnation ? row.sequence + 1 : 1;
        if (id.incarnation() < row.incarnation || id.sequence() != expected) return false;
        rows.put(id.origin(), new Row(id.incarnation(), id.sequence()));
        position += CommandList.count(batch.body());
        return true;
    }

    private boolean obey(BatchId id, Control control) {
        if (control instanceof Control.Reconfigure change) return reconfigure(change.next());
        if (control instanceof Control.Bid bid && bid.version() == lease.version()) {
            lease = lease.wonBy(id, bid.prefix(), prefix);
        } else if (control instanceof Control.Resign resign && resign.version() == lease.version()) {
            lease = lease.resignedAt(prefix);
        } else if (control instanceof Control.Favour next && next.version() == favour.version()) {
            favour = new Control.Favour(prefix, next.member());
        } else {
            return false;
        }
        return true;
    }

    /** Two members may propose changes at once. If both took effect, the second could undo the first. */
    private boolean reconfigure(Configuration next) {
        if (next.version() != configuration.version() + 1
                || configuration.voters().isJoint()) return false;
        if (next.epoch() < configuration.epoch() || next.voters().members().isEmpty()) {
            throw new InvariantViolation("a configuration cannot follow this one", configuration, next);
        }
        if (next.epoch() != configuration.epoch()) {
            epoch = Epoch.begin(algorithms.apply(next.protocol()), next.voters(), prefix + 1);
        }
        configuration = next;
        return true;
    }

    /** Empty slots stay out of the chain, since replicas learn them in runs of different lengths. */
    private long chain(Value value) {
        Encoder names = new Encoder().varint(prefix).bytes(value.note());
        CRC32C crc = new CRC32C();
        for (Batch batch : value.batches()) {
            batch.id().write(names);
            crc.update(batch.body());
        }
        crc.update(names.array(), 0, names.size());
        return Long.rotateLeft(checksum * MIX, 31) ^ crc.getValue();
    }
}
