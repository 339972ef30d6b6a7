package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;

/** Names an instance: the index of its owner among the voters, and its number in that row, from 1 in each epoch. */
record InstanceId(int row, long number) implements Comparable<InstanceId> {
    static final long MAX_NUMBER = (1L << 47) - 1;
    private static final int ROW_BITS = 8;

    static InstanceId ofKey(long key) {
        return new InstanceId((int) (key & ((1 << ROW_BITS) - 1)), key >>> ROW_BITS);
    }

    static InstanceId read(Decoder in) {
        InstanceId id = new InstanceId(in.u8(), readNumber(in));
        if (id.number == 0) throw new MalformedException("instances are numbered from 1");
        return id;
    }

    static long readNumber(Decoder in) {
        long number = in.varint();
        if (number < 0 || number > MAX_NUMBER) throw new MalformedException("no instance has the number " + number);
        return number;
    }

    void write(Encoder out) {
        out.u8(row).varint(number);
    }

    /** Its name in the host's storage. Keys are ordered by number, and then by row. */
    long key() {
        return number << ROW_BITS | row;
    }

    @Override
    public int compareTo(InstanceId other) {
        return Long.compare(key(), other.key());
    }

    @Override
    public String toString() {
        return row + "." + number;
    }
}
