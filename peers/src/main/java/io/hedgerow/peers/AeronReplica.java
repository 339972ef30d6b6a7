package io.hedgerow.peers;

import io.aeron.CommonContext;
import io.aeron.Publication;
import io.aeron.archive.Archive;
import io.aeron.archive.ArchiveThreadingMode;
import io.aeron.archive.client.AeronArchive;
import io.aeron.cluster.ClusteredMediaDriver;
import io.aeron.cluster.ConsensusModule;
import io.aeron.cluster.ElectionState;
import io.aeron.cluster.client.AeronCluster;
import io.aeron.cluster.service.Cluster;
import io.aeron.cluster.service.ClusteredServiceContainer;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.local.Loopback;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.YieldingIdleStrategy;
import org.jspecify.annotations.Nullable;

/** Aeron Cluster, with UDP between members, a syncing archive, and a client on the leader's shared memory. */
final class AeronReplica implements Replica {
    /** Ingress, consensus, log, catch-up and archive control, in the order of a member's description. */
    static final int PORTS = 5;

    private static final int ARCHIVE_PORT = 4;
    // Aeron does not sync unless told to.
    private static final int SYNC_DATA = 1;
    private static final int MTU = 8_192;
    private static final int WINDOW = 2 << 20;
    private static final int FRAGMENTS_PER_POLL = 1_024;
    private static final String IPC = "aeron:ipc";
    private static final String SMALL_IPC = IPC + "?term-length=64k";
    // Naming the interface keeps the sending sockets on loopback.
    private static final String UDP = "aeron:udp?interface=" + Loopback.HOST;
    private static final String SMALL_UDP = UDP + "|term-length=64k";
    private static final String ANY_PORT = UDP + "|endpoint=" + Loopback.HOST + ":0";
    // More threads poll than there are cores, so they must give way to each other.
    private static final IdleStrategy IDLE = YieldingIdleStrategy.INSTANCE;

    private final KeyValueMachine machine = new KeyValueMachine();
    private final String sharedMemory = CommonContext.generateRandomDirName();
    private final UnsafeBuffer outgoing = new UnsafeBuffer(new byte[0]);
    // One session's replies come in the order of its commands.
    private final Queue<Completion> unanswered = new ArrayDeque<>();
    private final ConsensusModule.Context consensus;
    private final ClusteredMediaDriver driver;
    private final ClusteredServiceContainer container;
    private @Nullable AeronCluster session;

    AeronReplica(Seat seat) {
        consensus = consensus(seat);
        driver = ClusteredMediaDriver.launch(mediaDriver(), archive(seat), consensus);
        container = ClusteredServiceContainer.launch(new ClusteredServiceContainer.Context()
                .clusteredService(new AeronService(machine))
                .aeronDirectoryName(sharedMemory)
                .clusterDir(consensus.clusterDir())
                .archiveContext(localArchive())
                .logFragmentLimit(FRAGMENTS_PER_POLL)
                .idleStrategySupplier(() -> IDLE));
    }

    static boolean worthRetrying(long offerResult) {
        return offerResult == Publication.BACK_PRESSURED || offerResult == Publication.ADMIN_ACTION;
    }

    private MediaDriver.Context mediaDriver() {
        return new MediaDriver.Context()
                .aeronDirectoryName(sharedMemory)
                .dirDeleteOnShutdown(true)
                .threadingMode(ThreadingMode.SHARED)
                .sharedIdleStrategy(IDLE)
                .termBufferSparseFile(false)
                .publicationTermBufferLength(1 << 20)
                .ipcTermBufferLength(16 << 20)
                .mtuLength(MTU)
                .ipcMtuLength(MTU)
                .initialWindowLength(WINDOW)
                .socketSndbufLength(WINDOW)
                .socketRcvbufLength(WINDOW);
    }

    private Archive.Context archive(Seat seat) {
        return new Archive.Context()
                .aeronDirectoryName(sharedMemory)
                .archiveDir(seat.directory().resolve("archive").toFile())
                .fileSyncLevel(SYNC_DATA)
                .catalogFileSyncLevel(SYNC_DATA)
                .controlChannel("aeron:udp?endpoint=" + seat.address(seat.member(), ARCHIVE_PORT))
                .localControlChannel(SMALL_IPC)
                .replicationChannel(ANY_PORT)
                .recordingEventsEnabled(false)
                .threadingMode(ArchiveThreadingMode.SHARED)
                .idleStrategySupplier(() -> IDLE);
    }

    private AeronArchive.Context localArchive() {
        return new AeronArchive.Context()
                .aeronDirectoryName(sharedMemory)
                .controlRequestChannel(SMALL_IPC)
                .controlResponseChannel(SMALL_IPC);
    }

    private ConsensusModule.Context consensus(Seat seat) {
        List<String> members = seat.eachMember(member -> IntStream.range(0, PORTS)
                .mapToObj(port -> seat.address(member, port))
                .collect(Collectors.joining(",", member + ",", "")));
        return new ConsensusModule.Context()
                .clusterMembers(String.join("|", members))
                .clusterMemberId(seat.member())
                .aeronDirectoryName(sharedMemory)
                .clusterDir(seat.directory().resolve("cluster").toFile())
                .fileSyncLevel(SYNC_DATA)
                .archiveContext(localArchive())
                .isIpcIngressAllowed(true)
                .ingressFragmentLimit(FRAGMENTS_PER_POLL)
                .ingressChannel(SMALL_UDP)
                .consensusChannel(SMALL_UDP)
                .leaderArchiveControlChannel(SMALL_UDP)
                .logChannel(UDP + "|term-length=64m|mtu=" + MTU)
                .followerCatchupChannel(UDP)
                .replicationChannel(ANY_PORT)
                .idleStrategySupplier(() -> IDLE);
    }

    @Override
    public boolean leads() {
        return ElectionState.get(consensus.electionStateCounter()) == ElectionState.CLOSED
                && Cluster.Role.get(consensus.clusterNodeRoleCounter()) == Cluster.Role.LEADER;
    }

    @Override
    public void submit(byte[] command, Completion completion) {
        outgoing.wrap(command);
        long result = session().offer(outgoing, 0, command.length);
        while (worthRetrying(result)) {
            pollReplies();
            result = session().offer(outgoing, 0, command.length);
        }
        if (result < 0) completion.ended(false);
        else unanswered.add(completion);
    }

    @Override
    public boolean acquire(Semaphore permits) {
        boolean acquired = permits.tryAcquire();
        if (!acquired) pollReplies();
        return acquired;
    }

    private void pollReplies() {
        IDLE.idle(session().pollEgress());
    }

    private AeronCluster session() {
        if (session == null) {
            session = AeronCluster.connect(new AeronCluster.Context()
                    .aeronDirectoryName(sharedMemory)
                    .ingressChannel(IPC)
                    .egressChannel(IPC)
                    .egressListener((id, time, buffer, offset, length, header) ->
                            unanswered.remove().ended(true)));
        }
        return session;
    }

    @Override
    public long applied() {
        return machine.applied();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(session, container, driver);
    }
}
