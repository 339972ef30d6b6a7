package io.hedgerow.server.etcd;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import io.hedgerow.kv.Summary;
import io.hedgerow.kv.View;
import io.hedgerow.server.proto.AlarmRequest;
import io.hedgerow.server.proto.AlarmResponse;
import io.hedgerow.server.proto.AlarmType;
import io.hedgerow.server.proto.DefragmentRequest;
import io.hedgerow.server.proto.DefragmentResponse;
import io.hedgerow.server.proto.HashKVRequest;
import io.hedgerow.server.proto.HashKVResponse;
import io.hedgerow.server.proto.HashRequest;
import io.hedgerow.server.proto.HashResponse;
import io.hedgerow.server.proto.MoveLeaderRequest;
import io.hedgerow.server.proto.MoveLeaderResponse;
import io.hedgerow.server.proto.SnapshotRequest;
import io.hedgerow.server.proto.StatusRequest;
import io.hedgerow.server.proto.StatusResponse;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Code;
import io.hedgerow.server.rpc.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Status, alarms, hashes, backups and the choice of leader. */
record MaintenanceService(Backend backend, LeaderGuard leaderGuard) {
    /** A hash reads every key, and the callback thread has other calls to answer. */
    private static final Executor HASHING = Background.thread("hedgerow-hash");

    Service service() {
        return new Service("etcdserverpb.Maintenance")
                        .unary(
                                "Status",
                                StatusRequest.getDefaultInstance(),
                                request -> backend.group().status().thenApply(this::status),
                                "maintenance/status")
                        .unary("Alarm", AlarmRequest.getDefaultInstance(), this::alarm, "maintenance/alarm")
                        .unary(
                                "Defragment",
                                DefragmentRequest.getDefaultInstance(),
                                request -> defragment(),
                                "maintenance/defragment")
                        .unary("Hash", HashRequest.getDefaultInstance(), request -> hash(), "maintenance/hash")
                        .unary(
                                "HashKV",
                                HashKVRequest.getDefaultInstance(),
                                request -> hashAt(request.getRevision()),
                                "maintenance/hashkv")
                        .unary(
                                "MoveLeader",
                                MoveLeaderRequest.getDefaultInstance(),
                                this::moveLeader,
                                "maintenance/transfer-leadership")
                        .stream(
                                "Snapshot",
                                Method.Shape.SERVER_STREAM,
                                SnapshotRequest.getDefaultInstance(),
                                call -> new BackupStream(backend, call, BackupStream.PATIENCE),
                                "maintenance/snapshot");
    }

    private StatusResponse status(GroupStatus group) {
        Summary view = backend.store().localSummary();
        StatusResponse.Builder status = StatusResponse.newBuilder()
                .setHeader(backend.header(view.revision()))
                .setVersion(Backend.ETCD_VERSION)
                .setDbSize(view.bytes())
                .setDbSizeInUse(view.bytes())
                .setDbSizeQuota(backend.store().quota())
                .setRaftTerm(Backend.TERM)
                .setRaftIndex(group.decidedPosition())
                .setRaftAppliedIndex(group.appliedPosition());
        String leader = leaderGuard.leader(group);
        if (leader.isEmpty()) status.addErrors(Errors.NO_LEADER.description());
        for (Member member : backend.cluster().members()) {
            if (!leader.isEmpty() && member.name().equals(leader)) status.setLeader(member.id());
            if (member.id() == backend.memberId()) status.setIsLearner(member.role() == Member.Role.LEARNER);
        }
        if (view.alarm() != 0) status.addErrors("memberID:" + Long.toUnsignedString(view.alarm()) + " alarm:NOSPACE ");
        if (!group.state().serves()) status.addErrors("hedgerow: " + group.state() + ": " + group.detail());
        return status.build();
    }

    private CompletableFuture<AlarmResponse> alarm(Call call, AlarmRequest request) {
        return backend.store().view(Consistency.LINEARIZABLE).thenCompose(view -> {
            view.close(); // only its counters are wanted
            boolean aboutSpace = request.getAlarm() == AlarmType.NOSPACE;
            long member = request.getMemberID() == 0 ? backend.memberId() : request.getMemberID();
            return switch (request.getAction()) {
                case GET ->
                    CompletableFuture.completedFuture(
                            alarms(request.getAlarm() == AlarmType.CORRUPT ? 0 : view.alarm()));
                case ACTIVATE -> {
                    if (!aboutSpace) throw Code.UNIMPLEMENTED.because("hedgerow: only the NOSPACE alarm can be raised");
                    yield backend.store(call).raiseAlarm(member).thenApply(raised -> alarms(member));
                }
                case DEACTIVATE ->
                    aboutSpace && request.getMemberID() == view.alarm()
                            ? backend.store(call).clearAlarm().thenApply(cleared -> alarms(view.alarm()))
                            : CompletableFuture.completedFuture(alarms(0));
                case UNRECOGNIZED -> throw Code.INVALID_ARGUMENT.because("hedgerow: unknown alarm action");
            };
        });
    }

    private AlarmResponse alarms(long raisedBy) {
        AlarmResponse.Builder response = AlarmResponse.newBuilder().setHeader(backend.header());
        if (raisedBy != 0) response.addAlarmsBuilder().setMemberID(raisedBy).setAlarm(AlarmType.NOSPACE);
        return response.build();
    }

    /** The store gives back its room by itself after a compaction. A new snapshot lets the log and the last checkpoint go. */
    private CompletableFuture<DefragmentResponse> defragment() {
        return backend.group()
                .snapshot()
                .thenApply(position -> DefragmentResponse.newBuilder()
                        .setHeader(backend.header())
                        .build());
    }

    private CompletableFuture<HashResponse> hash() {
        return hashAt(0)
                .thenApply(hashed -> HashResponse.newBuilder()
                        .setHeader(hashed.getHeader())
                        .setHash(hashed.getHash())
                        .build());
    }

    private CompletableFuture<HashKVResponse> hashAt(long asked) {
        // The view is taken only in its turn, or a queue of calls would keep many old states alive.
        return backend.group()
                .barrier(Consistency.STALE)
                .thenApplyAsync(
                        position -> {
                            try (View view = backend.store().localView()) {
                                long revision = asked <= 0 ? view.revision() : asked;
                                return HashKVResponse.newBuilder()
                                        .setHeader(backend.header(view.revision()))
                                        .setHash(view.hash(revision))
                                        .setHashRevision(revision)
                                        .setCompactRevision(view.compactedRevision())
                                        .build();
                            }
                        },
                        HASHING);
    }

    private CompletableFuture<MoveLeaderResponse> moveLeader(MoveLeaderRequest request) {
        Member target = backend.cluster().members().stream()
                .filter(member -> member.id() == request.getTargetID() && member.role() == Member.Role.VOTER)
                .findAny()
                .orElseThrow(() -> Errors.BAD_TRANSFEREE);
        return backend.group()
                .transferLeadership(target.name())
                .thenApply(done -> MoveLeaderResponse.newBuilder()
                        .setHeader(backend.header())
                        .build());
    }
}
