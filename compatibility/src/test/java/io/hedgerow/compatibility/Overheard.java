package io.hedgerow.compatibility;

import io.hedgerow.NodeBuilder;
import io.hedgerow.internal.group.base.Message;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** What members heard and said to their peers, in the files {@code heard-by-NAME/connection-N} and {@code said-by-NAME}. */
final class Overheard {
    private final Map<String, List<ByteArrayOutputStream>> heard = new TreeMap<>();
    private final Map<String, ByteArrayOutputStream> said = new TreeMap<>();

    NodeBuilder tap(Members members, String name) {
        List<ByteArrayOutputStream> streams = new CopyOnWriteArrayList<>();
        ByteArrayOutputStream words = new ByteArrayOutputStream();
        heard.put(name, streams);
        said.put(name, words);
        return members.describe(name).transport(loop -> new PeerTap(members.network.open(loop), streams, words));
    }

    boolean hasSaid(String name, Message kind) throws IOException {
        return PeerFrame.allIn(Objects.requireNonNull(said.get(name)).toByteArray()).stream()
                .anyMatch(frame -> frame.is(kind));
    }

    void save(Path dir) throws IOException {
        for (var member : heard.entrySet()) {
            Path streams = Files.createDirectory(dir.resolve("heard-by-" + member.getKey()));
            for (int index = 0; index < member.getValue().size(); index++) {
                byte[] stream = member.getValue().get(index).toByteArray();
                if (stream.length > 0) Files.write(streams.resolve("connection-" + index), stream);
            }
        }
        for (var member : said.entrySet())
            Files.write(
                    dir.resolve("said-by-" + member.getKey()), member.getValue().toByteArray());
    }

    static List<List<PeerFrame>> heardBy(String name, Path dir) throws IOException {
        List<List<PeerFrame>> streams = new ArrayList<>();
        for (Path file : Fixture.filesUnder(dir.resolve("heard-by-" + name)))
            streams.add(PeerFrame.allIn(Files.readAllBytes(file)));
        return streams;
    }

    static List<PeerFrame> saidBy(String name, Path dir) throws IOException {
        return PeerFrame.allIn(Files.readAllBytes(dir.resolve("said-by-" + name)));
    }
}
