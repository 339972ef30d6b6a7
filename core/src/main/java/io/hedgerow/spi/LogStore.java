package io.hedgerow.spi;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The durable, append-only sequence of records that all of a node's groups share. Records are numbered from 1 with no
 * gaps, except that recovery may skip numbers over damage.
 *
 * <p>{@link #recover} is called first. After it one thread at a time calls the other methods, except that another
 * thread may {@link #read} meanwhile.
 */
public interface LogStore extends Closeable {
    /** Receives what recovery finds, in order. */
    interface Visitor {
        /** An intact record. The payload is valid only during this call. */
        void record(long number, long group, long tag, ByteBuffer payload);

        /** A record that may have been synced, whose group and tag are intact but whose payload is not. */
        void damaged(long number, long group, long tag, String where);

        /** One or more records that may have been synced, and of which nothing is known. */
        void lost(String where);
    }

    /**
     * Reports every kept record, drops a tail that a crash left half written, and makes what remains durable.
     *
     * @return the number that the next record will get
     */
    long recover(Visitor visitor) throws IOException;

    /**
     * Adds a record of up to 64 MiB under the next number. It need not be readable or durable yet.
     *
     * @param group the group that it belongs to, which may be any number
     * @param tag opaque to the store; like the group, it must outlive damage to the payload
     * @param payload not changed afterwards, so the store may keep it
     * @throws DiskFullException if there is no room; nothing was added, and the call may be repeated
     */
    void append(long group, long tag, byte[] payload) throws IOException;

    /** Makes all appended records readable and durable. After a failure the store is only closed, never retried. */
    void sync() throws IOException;

    /** Says that all is synced and no record is expected soon: a chance to note that the tail is not torn. */
    void idle() throws IOException;

    /**
     * Returns the payload of a synced record.
     *
     * @throws IOException if it is damaged or was discarded
     */
    byte[] read(long number) throws IOException;

    /** The lowest number for which {@link #discardBefore} would free space, or 0 if none would. */
    long nextDiscardPoint();

    /** Allows the store to forget records below this number, oldest first. A crash may bring the newest of them back. */
    void discardBefore(long number) throws IOException;

    /** The space that the store takes up. */
    long sizeBytes();
}
