package io.hedgerow.internal.history;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.internal.consensus.ProtocolNumbers;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the directory knows of a group.
 *
 * @param id never used again, even after the group is deleted; the directory's own is 0
 * @param skips the positions of commands that an operator has ruled out
 */
public record Definition(long id, String name, GroupOptions options, Configuration first, List<Long> skips) {
    public static final long DIRECTORY = 0;

    public static Definition read(Decoder in) {
        return new Definition(in.varint(), in.string(), readOptions(in), Configuration.read(in), in.ids());
    }

    public static GroupOptions readOptions(Decoder in) {
        try {
            GroupOptions options = GroupOptions.of(in.list(Decoder::string).toArray(String[]::new))
                    .withProtocol(ProtocolNumbers.read(in));
            if (in.bool()) options = options.withOutOfOrderCommit();
            Duration lease = Duration.ofNanos(in.varint());
            if (in.bool()) return options.withLeaseReads(lease);
            return lease.isZero() ? options : options.withMaster(lease);
        } catch (IllegalArgumentException impossible) {
            throw new MalformedException(String.valueOf(impossible.getMessage()));
        }
    }

    public static void writeOptions(GroupOptions options, Encoder out) {
        out.list(options.machines(), (machine, into) -> into.string(machine))
                .u8(ProtocolNumbers.of(options.protocol()))
                .bool(options.outOfOrderCommit())
                .varint(options.masterLease().toNanos())
                .bool(options.leaseReads());
    }

    public void write(Encoder out) {
        writeOptions(options, out.varint(id).string(name));
        first.write(out);
        out.ids(skips);
    }

    /** Tells this group from every other, in any cluster: storage ids are random, and a cluster uses an id once. */
    public long history() {
        return first.voters().members().get(0) + id;
    }

    public Definition skipping(long position) {
        return new Definition(
                id,
                name,
                options,
                first,
                Stream.concat(skips.stream(), Stream.of(position)).toList());
    }
}
