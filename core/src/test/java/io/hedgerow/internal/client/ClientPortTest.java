package io.hedgerow.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.hedgerow.ClientBuilder;
import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.Member;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Tls;
import io.hedgerow.internal.client.protocol.Answer;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.FramedStream;
import io.hedgerow.internal.client.protocol.Greeting;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.net.Address;
import io.hedgerow.internal.net.TestAuthority;
import io.hedgerow.internal.wire.Encoder;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the port offers, whom it lets in, and its limits. */
class ClientPortTest extends ClientFixture {
    private static final Duration BRIEFLY = Duration.ofMillis(200);

    private ClientBuilder client() {
        return Hedgerow.client(clientPorts.get("a"));
    }

    /** Asks until the client's complaint says this, which on a loaded machine the first may not. */
    private void assertTurnedAway(ClientBuilder builder, String... words) throws IOException {
        try (Client client = builder.callTimeout(BRIEFLY).start()) {
            eventually(() -> {
                Throwable failure = failure(client.groups());
                return failure instanceof RejectedException
                        && Stream.of(words).allMatch(failure.getMessage()::contains);
            });
        }
    }

    @Test
    void groupsAreUsedAndAdministered() throws IOException {
        found("a", "b", "c");
        Client client = start(client());
        Group group = client.createGroup("g", GroupOptions.of("diary", "other").withMaster(Duration.ofSeconds(1)))
                .join();
        long position = group.machine("other").submit(bytes("x")).join().position();
        assertThat(entries(group)).isEmpty();
        for (Consistency how : List.of(Consistency.STALE, Consistency.atLeast(position), Consistency.LINEARIZABLE)) {
            assertThat(text(group.machine("other").query(new byte[0], how))).isEqualTo("x");
            assertThat(group.barrier(how).join()).isEqualTo(position);
        }
        assertRejected(group.query(bytes("no number")), Reason.QUERY_FAILED, "no number");
        assertThat(group.snapshot().join()).isEqualTo(position);
        assertThat(group.readLog(1, 9).join())
                .extracting(LoggedCommand::machine)
                .containsExactly("other");

        List<String> masters = new CopyOnWriteArrayList<>();
        group.master()
                .onChange(
                        tenure -> masters.add(tenure.map(Master.Tenure::member).orElse("")));
        group.master().handOver("c").join();
        group.transferLeadership("c").join();
        eventually(() -> !masters.isEmpty() && masters.get(masters.size() - 1).equals("c"));
        group.switchProtocol(Protocol.QUEPAXA).join();
        assertThat(group.status().join())
                .extracting(GroupStatus::name, GroupStatus::appliedPosition, GroupStatus::snapshotPosition)
                .containsExactly("g", position, position);

        assertThat(client.groups().join()).containsExactly("g");
        assertRejected(client.group("absent"), Reason.NOT_FOUND, "absent");
        assertRejected(client.createGroup("h", "unknown"), Reason.CONFLICT, "unknown");
        client.deleteGroup("g").join();
        Group successor = client.createGroup("g", "diary").join();
        assertRejected(group.submit(bytes("y")), Reason.NOT_FOUND, "deleted");
        assertThat(text(successor.submit(bytes("z")))).isEqualTo("1");
    }

    @Test
    void membersAreAdministered() throws IOException {
        found("a");
        Cluster cluster = start(client()).cluster();
        plan("b", "c");
        assertThat(cluster.add("b", peerPorts.get("b"), Member.Role.LEARNER).join())
                .extracting(Member::name, Member::role, Member::started)
                .containsExactly("b", Member.Role.LEARNER, false);
        assertThat(cluster.id()).isEqualTo(nodes.get("a").cluster().id());
        start(member("b").join(peerPorts));
        nodes.get("b").ready().join();
        cluster.promote("b").join();

        cluster.replace("b", "c", freeAddress()).join();
        cluster.updateAddress("c", peerPorts.get("c")).join();
        assertThat(cluster.freshMembers().join())
                .extracting(Member::address)
                .isEqualTo(List.copyOf(peerPorts.values()));
        cluster.remove("c").join();
        assertRejected(cluster.remove("c"), Reason.NOT_FOUND, "'c'");
        eventually(() -> cluster.members().size() == 2);
    }

    @Test
    void listenersOnMembersAndClientsHearOfChangesOfMembers() throws IOException {
        found("a");
        for (Cluster cluster : List.of(nodes.get("a").cluster(), start(client()).cluster())) {
            List<List<String>> heard = new CopyOnWriteArrayList<>();
            cluster.onChange(
                    members -> heard.add(members.stream().map(Member::name).toList()));
            eventually(() -> heard.contains(List.of("a")));

            cluster.add("b", freeAddress(), Member.Role.LEARNER).join();
            eventually(() -> heard.contains(List.of("a", "b")));
            cluster.remove("b").join();

            eventually(() -> heard.get(heard.size() - 1).equals(List.of("a")));
            assertThat(heard).filteredOn(names -> !names.isEmpty()).endsWith(List.of("a", "b"), List.of("a"));
        }
    }

    @Test
    void theClientPortAdministersNothingUnlessAskedTo() throws IOException {
        plan("a");
        start(memberWithDefaults("a"));
        Client client = start(client());
        Group group = client.createGroup("g", "diary").join();

        assertThat(text(group.submit(bytes("x")))).isEqualTo("1");
        assertThat(group.status().join().state()).isEqualTo(GroupStatus.State.SERVING);
        Stream.of(
                        client.deleteGroup("g"),
                        client.skipCommand("g", 1),
                        client.cluster().add("b", freeAddress(), Member.Role.VOTER),
                        client.cluster().remove("a"),
                        client.cluster().raiseFormatLevel(),
                        group.switchProtocol(Protocol.RAFT),
                        group.snapshot())
                .forEach(call -> assertRejected(call, Reason.FORBIDDEN, "admin port"));
        assertThatIOException()
                .isThrownBy(() -> client.backup(OutputStream.nullOutputStream(), Consistency.STALE))
                .withMessageContaining("admin port");
    }

    /** The links between members take every call, so the port must refuse before it passes one on. */
    @Test
    void norDoesItPassSuchACallOnToAMemberThatHasTheGroup() throws IOException {
        plan("a", "b", "c", "d");
        for (String name : clientPorts.keySet()) start(memberWithDefaults(name));
        GroupOptions placed = GroupOptions.of("diary").withReplicas(3).withMaster(Duration.ofSeconds(1));
        nodes.get("a").createGroup("g", placed).join();
        List<String> holders = nodes.get("a").cluster().placements().join().get(0).voters();
        String holder = holders.get(0);
        String outsider = nodes.keySet().stream()
                .filter(name -> !holders.contains(name))
                .findFirst()
                .orElseThrow();
        Client client = start(Hedgerow.client(clientPorts.get(outsider)));
        Group group = client.group("g").join();

        assertThat(group.status().join().member()).isIn(holders);
        Stream.of(
                        group.snapshot(),
                        group.switchProtocol(Protocol.RAFT),
                        group.transferLeadership(holder),
                        group.master().handOver(holder),
                        group.adoptStateOf(holder),
                        group.clearHome(),
                        client.skipCommand("g", 1),
                        client.deleteGroup("g"))
                .forEach(call -> assertRejected(call, Reason.FORBIDDEN, "admin port"));
        assertThatIOException()
                .isThrownBy(() -> client.backup(OutputStream.nullOutputStream(), Consistency.STALE))
                .withMessageContaining("admin port");
        assertThat(client.member().join()).isEqualTo(outsider);
    }

    @Test
    void theAdminPortAdministersBesideAClientPortThatDoesNot() throws IOException {
        plan("a");
        String adminPort = freeAddress();
        start(memberWithDefaults("a").adminPort(adminPort));
        Client client = start(client());
        client.createGroup("g", "diary").join();

        assertRejected(client.deleteGroup("g"), Reason.FORBIDDEN, "admin port");
        start(Hedgerow.client(adminPort)).deleteGroup("g").join();
        assertThat(nodes.get("a").groups()).isEmpty();
    }

    @Test
    void sizesAreLimitedInTheUsersBytesAndLargeRepliesAllArrive() throws IOException {
        plan("a");
        start(member("a").maxCommandBytes(1 << 20));
        Group group = start(client()).createGroup("g", "diary").join();
        assertThat(text(group.submit(new byte[1 << 20]))).isEqualTo("1");
        assertRejected(group.submit(new byte[(1 << 20) + 1]), Reason.TOO_LARGE, "1048577", "1048576");
        assertRejected(group.query(new byte[17 << 20]), Reason.TOO_LARGE, "over the limit");
        assertRejected(group.query(bytes(33 << 20)), Reason.TOO_LARGE, "32 MiB");
        Stream.generate(() -> group.query(bytes(2 << 20)).thenApply(result -> result.reply().length))
                .limit(30)
                .toList()
                .forEach(length -> assertThat(length.join()).isEqualTo(2 << 20));
    }

    @Test
    void aClientThatReachesNobodyRejectsBeyondItsBudgetAndAtItsDeadline() throws IOException {
        String nobody = freeAddress();
        assertTurnedAway(Hedgerow.client(nobody), nobody, "refused");
        Client client = start(Hedgerow.client(nobody).memoryBudget(1 << 16));
        for (int call = 0; call < 256; call++) assertThat(client.groups()).isNotDone();
        assertRejected(client.groups(), Reason.OVERLOADED, "budget");
        assertThatIOException()
                .isThrownBy(() -> Hedgerow.client("http://a:1").start())
                .withMessageContaining("scheme");
    }

    @Test
    void anotherClusterIsRefusedEvenUnderTheSameNameAndAddress() throws IOException {
        found("a");
        Client client = start(client().callTimeout(Duration.ofSeconds(1)));
        eventually(() -> client.cluster().id() != 0);
        long first = client.cluster().id();
        nodes.get("a").close();
        start(member("a").dataDir(directory.resolve("new")));
        nodes.get("a").ready().join();
        long second = nodes.get("a").cluster().id();

        assertRejected(client.createGroup("g", "diary"), Reason.TIMED_OUT, "no answer");
        assertTurnedAway(client().clusterId(first), Long.toHexString(first), Long.toHexString(second));
        assertThat(nodes.get("a").groups()).isEmpty();
    }

    @Test
    void theWrongPortAndAnUnfoundedMemberAreExplained() throws IOException {
        plan("a", "b");
        start(member("a"));
        assertTurnedAway(client(), "'a'", "yet to found");
        assertTurnedAway(Hedgerow.client(peerPorts.get("a")), "is it a Hedgerow client port");
        assertThatIOException()
                .isThrownBy(() -> start(member("b").clientPort(clientPorts.get("a"))))
                .withMessageContainingAll(clientPorts.get("a"), "in use");
        start(member("b"));
    }

    @Test
    void mutualTlsAdmitsOnlyTrustedClients() throws Exception {
        TestAuthority authority = new TestAuthority("ours");
        plan("a");
        clientPorts.put("a", clientPorts.get("a").replace("127.0.0.1", "localhost"));
        start(member("a").tls(authority.write(directory.resolve("member"), "localhost")));
        Tls trusted = authority.write(directory.resolve("client"), "client");
        Tls stranger = new TestAuthority("theirs").write(directory.resolve("stranger"), "client");

        assertThat(start(client().tls(trusted)).member().join()).isEqualTo("a");
        assertTurnedAway(client(), "TLS");
        assertTurnedAway(
                client().tls(new Tls(stranger.certificate(), stranger.privateKey(), trusted.trusted())), "TLS");
    }

    @Test
    void badRequestsHarmNothing() throws IOException {
        found("a");
        Group group = start(client()).createGroup("g", "diary").join();
        try (Socket socket = dial()) {
            socket.getOutputStream().write(bytes("GET / HTTP/1.1\r\n\r\n"));
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
        try (Socket socket = dial()) {
            assertThat(ask(socket, Op.GREET, out -> out.i32(Greeting.MAGIC).varint(99)))
                    .isEqualTo(Answer.REJECTED);
            assertThat(ask(socket, Op.GREET, Greeting::writeRequest)).isEqualTo(Answer.DONE);
            assertThat(ask(socket, Op.OPEN_SESSION, out -> out.varint(0).string("the directory")))
                    .isEqualTo(Answer.REJECTED);
            assertThat(ask(socket, Op.OPEN_SESSION, out -> out.varint(1).string("g")))
                    .isEqualTo(Answer.DONE);
            Consumer<Encoder> noSuchMachine = out -> out.varint(1)
                    .string("g")
                    .varint(1)
                    .varint(1)
                    .varint(1)
                    .u8(7)
                    .string("x");
            assertThat(ask(socket, Op.SUBMIT, noSuchMachine)).isEqualTo(Answer.REJECTED);
            socket.getOutputStream().write(new Encoder().i32(64 << 20).toByteArray());
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
        assertThat(text(group.submit(bytes("x")))).isEqualTo("1");
    }

    @Test
    void onlyCommandsAndQueriesMayBeLarge() throws IOException {
        found("a");
        try (Socket socket = dial()) {
            ask(socket, Op.GREET, Greeting::writeRequest);
            send(socket, Op.OPEN_GROUP, out -> out.string("g".repeat(FramedStream.REQUEST_OVERHEAD_BYTES)));
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void clientsThatReadNothingAreDroppedBeforeTheyFillTheHeap() throws IOException {
        found("a");
        Group group = start(client()).createGroup("g", "diary").join();
        List<Socket> idlers = new ArrayList<>();
        for (int count = 0; count < 5; count++) {
            Socket socket = closing(dial());
            idlers.add(socket);
            ask(socket, Op.GREET, Greeting::writeRequest);
            send(socket, Op.QUERY, out -> {
                Codecs.writeConsistency(
                        Consistency.STALE, out.varint(1).string("g").string("diary"));
                out.bytes(bytes(30 << 20));
            });
            eventually(() -> socket.getInputStream().available() > 0);
        }
        assertThat(text(group.submit(bytes("x")))).isEqualTo("1");

        List<Boolean> served = new ArrayList<>();
        for (Socket socket : idlers) {
            served.add(catchThrowable(() -> {
                        socket.getInputStream().skipNBytes(readLength(socket));
                        ask(socket, Op.GREET, Greeting::writeRequest);
                    })
                    == null);
        }
        assertThat(served).containsExactlyInAnyOrder(true, true, true, false, false);
    }

    private Socket dial() throws IOException {
        return new Socket(
                InetAddress.getLoopbackAddress(),
                Address.parse(clientPorts.get("a")).port());
    }

    private static Answer ask(Socket socket, Op op, Consumer<Encoder> fields) throws IOException {
        send(socket, op, fields);
        return Answer.ALL.get(socket.getInputStream().readNBytes(readLength(socket))[1]);
    }

    private static int readLength(Socket socket) throws IOException {
        return new DataInputStream(socket.getInputStream()).readInt();
    }

    private static void send(Socket socket, Op op, Consumer<Encoder> fields) throws IOException {
        Encoder frame = new Encoder().i32(0).varint(1).u8(Op.ALL.indexOf(op));
        fields.accept(frame);
        frame.patchI32(0, frame.size() - Integer.BYTES);
        socket.getOutputStream().write(frame.toByteArray());
    }
}
