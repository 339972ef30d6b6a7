package io.hedgerow.peers;

import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.cluster.codecs.CloseReason;
import io.aeron.cluster.service.ClientSession;
import io.aeron.cluster.service.Cluster;
import io.aeron.cluster.service.ClusteredService;
import io.aeron.logbuffer.Header;
import io.hedgerow.lab.load.KeyValueMachine;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Applies each message, and answers it with one byte. */
final class AeronService implements ClusteredService {
    private final KeyValueMachine machine;
    private final ByteBuffer command = ByteBuffer.allocate(Plan.MAX_COMMAND_BYTES);
    private final UnsafeBuffer answer = new UnsafeBuffer(new byte[1]);
    private Runnable idle = Thread::yield;

    AeronService(KeyValueMachine machine) {
        this.machine = machine;
    }

    @Override
    public void onStart(Cluster cluster, Image snapshot) {
        idle = cluster.idleStrategy()::idle;
    }

    @Override
    public void onSessionMessage(
            ClientSession session, long time, DirectBuffer buffer, int offset, int length, Header header) {
        buffer.getBytes(offset, command.array(), 0, length);
        machine.apply(command.limit(length));
        while (AeronReplica.worthRetrying(session.offer(answer, 0, answer.capacity()))) idle.run();
    }

    @Override
    public void onTakeSnapshot(ExclusivePublication snapshot) {
        throw new UnsupportedOperationException("the benchmark asks Aeron for no snapshot");
    }

    @Override
    public void onSessionOpen(ClientSession session, long time) {}

    @Override
    public void onSessionClose(ClientSession session, long time, CloseReason reason) {}

    @Override
    public void onTimerEvent(long id, long time) {}

    @Override
    public void onRoleChange(Cluster.Role role) {}

    @Override
    public void onTerminate(Cluster cluster) {}
}
