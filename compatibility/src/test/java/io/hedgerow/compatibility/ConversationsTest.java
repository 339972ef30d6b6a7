package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.testing.FreePorts;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each release's members and clients said is still understood. */
class ConversationsTest {
    @TempDir
    Path dir;

    static List<Fixture> clients() throws IOException {
        return Fixture.named("client");
    }

    @ParameterizedTest
    @MethodSource("io.hedgerow.compatibility.Fixture#ofEachProtocol")
    void aMemberCatchesUpWithOlderPeersAndFollowsThem(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);
        List<String> expected = Files.readAllLines(dir.resolve("final.txt"));
        List<List<byte[]>> streams = new ArrayList<>();
        for (Path file : Fixture.filesUnder(dir.resolve("heard-by-c")))
            streams.add(Frames.of(Files.readAllBytes(file)));
        PeerPlayback peers = new PeerPlayback(streams);

        try (Members members = new Members(dir, "a", "b", "c")) {
            Node c = members.start(members.describe("c").transport(peers::on));
            Group group = c.group(Members.GROUP).join();
            await().pollInterval(Duration.ofMillis(25))
                    .atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> {
                        peers.play();
                        assertThat(Diary.read(group, Consistency.STALE)).isEqualTo(expected);
                    });
            assertThat(peers.hangUps).hasValue(0);
        }
    }

    @ParameterizedTest
    @MethodSource("clients")
    void anOlderClientGetsTheSameReplies(Fixture fixture) throws IOException {
        fixture.unpackInto(dir);
        List<byte[]> requests = Frames.of(Files.readAllBytes(dir.resolve("requests")));
        List<byte[]> replies = Frames.of(Files.readAllBytes(dir.resolve("replies")));
        assertThat(requests).hasSameSizeAs(replies).isNotEmpty();
        int port = FreePorts.next();

        try (Members members = new Members(dir, "solo")) {
            Node node = members.startServing("solo", port);
            assertThat(Diary.read(node.group(Members.GROUP).join(), Consistency.LINEARIZABLE))
                    .isEqualTo(Files.readAllLines(dir.resolve("acknowledged.txt")));
            try (Socket socket = new Socket("127.0.0.1", port)) {
                socket.setSoTimeout(60_000);
                DataInputStream in = new DataInputStream(socket.getInputStream());
                for (int index = 0; index < requests.size(); index++) {
                    socket.getOutputStream().write(requests.get(index));
                    assertThat(Frames.next(in))
                            .as("reply %d", index)
                            .asHexString()
                            .isEqualTo(hex(replies.get(index)));
                }
            }
        }
    }

    private static String hex(byte[] bytes) {
        return HexFormat.of().withUpperCase().formatHex(bytes);
    }
}
