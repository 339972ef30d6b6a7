package io.hedgerow.compatibility;

import static io.hedgerow.compatibility.Members.GROUP;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.testing.FreePorts;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;

/** A directory with clients' sessions in its snapshot and its log, and a client's conversation with it. */
record ClientRecording(Path kept, Path scratch) {
    void record() throws Exception {
        useSessions();
        Fixture.copy(kept, scratch);
        int port = FreePorts.next();
        try (Members members = new Members(scratch, "solo");
                ServerSocket relay = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Diary.read(members.startServing("solo", port).group(GROUP).join(), Consistency.LINEARIZABLE);
            FutureTask<Void> relaying = new FutureTask<>(() -> relay(relay, port));
            new Thread(relaying).start();
            try (Client client = connect(relay.getLocalPort())) {
                converse(client);
            }
            relaying.get();
        }
    }

    private void useSessions() throws IOException {
        int port = FreePorts.next();
        try (Members members = new Members(kept, "solo")) {
            members.startServing("solo", port)
                    .createGroup(GROUP, GroupOptions.of("diary", "notes"))
                    .join();
            try (Client first = connect(port);
                    Client second = connect(port)) {
                Group group = first.group(GROUP).join();
                Diary.write(group, "before the snapshot");
                group.snapshot().join();
                Diary.write(group, "after it");
                Diary.write(second.group(GROUP).join(), "in another session");
                Files.write(kept.resolve("acknowledged.txt"), Diary.read(group, Consistency.LINEARIZABLE));
            }
        }
    }

    private static Client connect(int port) throws IOException {
        return Hedgerow.client("127.0.0.1:" + port).findMembers(false).start();
    }

    private static void converse(Client client) throws IOException {
        Group group = client.group(GROUP).join();
        // Before any write, since these two hold checksums, which cover the time of each command.
        group.status().join();
        client.backup(OutputStream.nullOutputStream(), Consistency.LINEARIZABLE);
        Diary.write(group, "from afar");
        Diary.write(group.machine("notes"), "a note");
        Diary.read(group, Consistency.LINEARIZABLE);
        Diary.read(group, Consistency.STALE);
        group.barrier(Consistency.atLeast(1)).join();
        group.readLog(1, 100).join();
        group.snapshot().join();
        group.switchProtocol(Protocol.RAFT).join();
        group.transferLeadership("solo").join();
        client.createGroup("other", "diary").join();
        client.groups().join();
        client.deleteGroup("other").join();
        client.group("other").exceptionally(refusal -> group).join();
        client.cluster().freshMembers().join();
    }

    /** Passes on one request at a time, so that each reply follows its request. */
    private Void relay(ServerSocket relay, int port) throws IOException {
        try (Socket client = relay.accept();
                Socket member = new Socket("127.0.0.1", port);
                OutputStream requests = Files.newOutputStream(kept.resolve("requests"));
                OutputStream replies = Files.newOutputStream(kept.resolve("replies"))) {
            while (true) {
                pass(client, member, requests);
                pass(member, client, replies);
            }
        } catch (EOFException clientHasClosed) {
            return null;
        }
    }

    private static void pass(Socket from, Socket to, OutputStream record) throws IOException {
        byte[] frame = Frames.next(new DataInputStream(from.getInputStream()));
        record.write(frame);
        to.getOutputStream().write(frame);
    }
}
