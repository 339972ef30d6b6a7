package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Node;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.testing.FreePorts;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each release's members and clients said is still understood. */
class ConversationsTest {
    private static final String BACKUP_MAGIC = "48475242";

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
        PeerPlayback peers = new PeerPlayback(Overheard.heardBy("c", dir), frame -> true);

        try (Members members = new Members(dir, "a", "b", "c")) {
            Node c = members.start(members.describe("c").transport(peers::on));
            Group group = c.group(Members.GROUP).join();
            Members.soon().untilAsserted(() -> {
                peers.play();
                assertThat(Diary.read(group, Consistency.STALE)).isEqualTo(expected);
            });
            assertThat(peers.hangUps).hasValue(0);
        }
    }

    @ParameterizedTest
    @MethodSource("clients")
    void anOlderClientGetsTheSameReplies(Fixture fixture, @TempDir Path scratch) throws IOException {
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
                socket.getOutputStream().write(requests.get(0));
                // Every release's client passes over the fields that follow those of its own greeting.
                assertThat(body(Frames.next(in))).as("the greeting").startsWith(body(replies.get(0)));
                for (int index = 1; index < requests.size(); index++) {
                    socket.getOutputStream().write(requests.get(index));
                    assertThat(meaning(Frames.next(in), scratch))
                            .as("reply %d", index)
                            .isEqualTo(meaning(replies.get(index), scratch));
                }
            }
        }
    }

    /** A reply's bytes. A client only saves those of a backup, so they stand for the positions that they restore. */
    private static String meaning(byte[] reply, Path scratch) throws IOException {
        if (!hex(reply).contains(BACKUP_MAGIC)) return hex(reply);
        Decoder in = new Decoder(body(reply));
        String numberAndAnswer = in.varint() + " " + in.u8();
        Map<String, Long> positions =
                Hedgerow.restore(new ByteArrayInputStream(in.bytes()), Files.createTempDirectory(scratch, "restored"));
        return numberAndAnswer + " " + positions + " " + hex(in.raw(in.remaining()));
    }

    private static byte[] body(byte[] frame) {
        return Arrays.copyOfRange(frame, Integer.BYTES, frame.length);
    }

    private static String hex(byte[] bytes) {
        return HexFormat.of().withUpperCase().formatHex(bytes);
    }
}
