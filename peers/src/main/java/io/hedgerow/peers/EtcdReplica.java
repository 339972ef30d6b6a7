package io.hedgerow.peers;

import io.hedgerow.lab.load.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** A process that serves etcd's API with default settings. */
final class EtcdReplica implements Replica {
    private static final int CLIENT_PORT = 0;
    private static final int PEER_PORT = 1;

    private final Process process;
    private final EtcdClient client;

    EtcdReplica(Seat seat, List<String> program) throws IOException {
        String clients = "http://" + seat.address(seat.member(), CLIENT_PORT);
        String peers = "http://" + seat.address(seat.member(), PEER_PORT);
        List<String> members = seat.eachMember(member -> "m" + member + "=http://" + seat.address(member, PEER_PORT));
        List<String> command = new ArrayList<>(program);
        command.addAll(List.of(
                "--name=m" + seat.member(),
                "--data-dir=" + seat.directory().resolve("data"),
                "--initial-cluster=" + String.join(",", members),
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients));
        process = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        client = new EtcdClient(seat.address(seat.member(), CLIENT_PORT));
    }

    @Override
    public boolean leads() {
        if (!process.isAlive()) throw new IllegalStateException("a member ended with status " + process.exitValue());
        return client.status().filter(EtcdClient.MemberStatus::leads).isPresent();
    }

    @Override
    public void submit(byte[] command, Completion completion) {
        ByteString value = ByteString.copyFrom(command, Workload.HEADER_BYTES, command.length - Workload.HEADER_BYTES);
        client.put(keyOf(command), value, completion);
    }

    /** Reads the command's key linearizably, and succeeds if it is there. */
    void get(byte[] command, Completion completion) {
        client.get(keyOf(command), ByteString.EMPTY, false, completion);
    }

    EtcdClient client() {
        return client;
    }

    void watchAll(IntConsumer onResponse) {
        client.watchAll(onResponse);
    }

    private static ByteString keyOf(byte[] command) {
        return ByteString.copyFrom(command, 1, Long.BYTES);
    }

    /** An empty store is at revision 1, and each put adds one. */
    @Override
    public long applied() {
        return client.revision() - 1;
    }

    @Override
    public void close() {
        client.close();
        process.destroyForcibly().onExit().join();
    }
}
