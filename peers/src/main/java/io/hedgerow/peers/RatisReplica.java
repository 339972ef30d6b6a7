package io.hedgerow.peers;

import io.hedgerow.lab.load.KeyValueMachine;
import io.hedgerow.lab.local.Loopback;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Apache Ratis, with its gRPC transport and segmented log. */
final class RatisReplica implements Replica {
    private static final RaftGroupId GROUP = RaftGroupId.valueOf(new UUID(1, 1));
    private static final int MAX_PENDING = 65_536;

    private final KeyValueMachine machine = new KeyValueMachine();
    private final ClientId client = ClientId.randomId();
    private final RaftServer server;
    private final RaftServer.Division division;
    private long calls;

    RatisReplica(Seat seat) throws IOException {
        List<RaftPeer> members = seat.eachMember(member -> RaftPeer.newBuilder()
                .setId("member-" + member)
                .setAddress(seat.address(member, 0))
                .build());
        server = RaftServer.newBuilder()
                .setGroup(RaftGroup.valueOf(GROUP, members))
                .setServerId(members.get(seat.member()).getId())
                .setOption(RaftStorage.StartupOption.FORMAT)
                .setProperties(settings(seat))
                .setStateMachine(new Applier())
                .build();
        server.start();
        division = server.getDivision(GROUP);
    }

    private static RaftProperties settings(Seat seat) {
        RaftProperties settings = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(settings, List.of(seat.directory().toFile()));
        GrpcConfigKeys.Server.setHost(settings, Loopback.HOST);
        GrpcConfigKeys.Server.setPort(settings, seat.ownPort());

        RaftServerConfigKeys.Write.setElementLimit(settings, MAX_PENDING);
        RaftServerConfigKeys.Log.setQueueElementLimit(settings, MAX_PENDING);
        RaftServerConfigKeys.Log.setForceSyncNum(settings, 4_096);
        RaftServerConfigKeys.Log.setSegmentSizeMax(settings, SizeInBytes.valueOf("64MB"));
        RaftServerConfigKeys.Log.setLogMetadataEnabled(settings, false);
        RaftServerConfigKeys.RetryCache.setExpiryTime(settings, TimeDuration.ONE_SECOND);
        RaftServerConfigKeys.Rpc.setTimeoutMin(settings, TimeDuration.valueOf(2, TimeUnit.SECONDS));
        RaftServerConfigKeys.Rpc.setTimeoutMax(settings, TimeDuration.valueOf(3, TimeUnit.SECONDS));
        return settings;
    }

    @Override
    public boolean leads() {
        return division.getInfo().isLeaderReady();
    }

    @Override
    public void submit(byte[] command, Completion completion) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setType(RaftClientRequest.writeRequestType())
                .setGroupId(GROUP)
                .setServerId(server.getId())
                .setClientId(client)
                .setCallId(++calls)
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(command)))
                .build();
        try {
            // Going through the server would cost a blocking hop to another thread.
            ((RaftClientAsynchronousProtocol) division)
                    .submitClientRequestAsync(request)
                    .whenComplete((reply, failure) -> completion.ended(failure == null && reply.isSuccess()));
        } catch (IOException e) {
            completion.ended(false);
        }
    }

    @Override
    public long applied() {
        return machine.applied();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private final class Applier extends BaseStateMachine {
        @Override
        public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
            LogEntryProto entry = transaction.getLogEntry();
            machine.apply(entry.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer());
            updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
            return CompletableFuture.completedFuture(Message.EMPTY);
        }
    }
}
