package io.hedgerow.compatibility;

import static io.hedgerow.compatibility.Members.GROUP;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Published;
import io.hedgerow.api.Subscription;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.typed.TypedGroup;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;

/** A directory with clients' sessions in its snapshot and its log, and a client's conversation with it. */
record ClientRecording(Path kept, Path scratch) {
    void record() throws Exception {
        useSessions();
        Directories.copyUnnoticed(kept, scratch);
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
            Node node = members.startServing("solo", port);
            node.createGroup(GROUP, GroupOptions.of("diary", "notes")).join();
            TypedGroup<Agenda> agenda =
                    Agenda.TYPE.on(node.createGroup("agenda", "agenda").join());
            agenda.submit(new Agenda.Plan("early", Duration.ofDays(1), new Agenda.Room(1)))
                    .join();
            agenda.submit(new Agenda.Call("early")).join();
            agenda.submit(new Agenda.Cancel("early")).join();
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
        converseAtLevelTwo(client, group);
    }

    private static void converseAtLevelTwo(Client client, Group group) {
        for (int attempt = 0; attempt < 2; attempt++)
            group.submitOnce("key", new byte[1]).join();
        group.clearHome().join();
        client.cluster().formatLevel().join();
        client.cluster().raiseFormatLevel().join();
        client.createGroup("later", GroupOptions.of("diary").withProtocol(Protocol.RABIA))
                .join();
        client.cluster().placements().join();
        Group agenda = client.group("agenda").join();
        agenda.version().join();
        agenda.adoptStateOf("solo").exceptionally(refusal -> null).join();
        // Last, since the request for the next event is never answered.
        CompletableFuture<Published<byte[]>> event = new CompletableFuture<>();
        Subscription subscription = agenda.subscribe(1, event::complete);
        event.join();
        subscription.close();
    }

    /** Passes on one request at a time, so that each reply follows its request. The last one reads events. */
    private Void relay(ServerSocket relay, int port) throws IOException {
        try (Socket client = relay.accept();
                Socket member = new Socket("127.0.0.1", port);
                OutputStream requests = Files.newOutputStream(kept.resolve("requests"));
                OutputStream replies = Files.newOutputStream(kept.resolve("replies"))) {
            while (true) {
                byte[] request = pass(client, member);
                byte[] reply = pass(member, client);
                requests.write(request);
                replies.write(reply);
                Decoder in = new Decoder(ByteBuffer.wrap(request).position(Integer.BYTES));
                in.varint();
                if (in.choice(Op.ALL) == Op.READ_EVENTS) return null;
            }
        }
    }

    private static byte[] pass(Socket from, Socket to) throws IOException {
        byte[] frame = Frames.next(new DataInputStream(from.getInputStream()));
        to.getOutputStream().write(frame);
        return frame;
    }
}
