package io.hedgerow.server.etcd;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * A small state machine beside the store: where each member serves clients. A command is a member's id, a space, and its
 * URLs separated by commas; the state and every answer are such lines.
 */
public final class ClientUrls implements StateMachine {
    public static final String MACHINE = "client-urls";

    private final Map<String, String> lines = new TreeMap<>();

    /** Records this member's URLs, unless they are recorded already. */
    public static CompletableFuture<?> publish(Backend backend) {
        List<String> own = backend.settings().clientUrls();
        return recorded(backend, Consistency.LINEARIZABLE).thenCompose(urls -> {
            if (own.equals(urls.get(backend.memberId()))) return CompletableFuture.completedFuture(null);
            String line = backend.memberId() + " " + String.join(",", own);
            return backend.group().machine(MACHINE).submit(line.getBytes(StandardCharsets.UTF_8));
        });
    }

    static CompletableFuture<Map<Long, List<String>>> recorded(Backend backend, Consistency consistency) {
        return backend.group().machine(MACHINE).query(new byte[0], consistency).thenApply(result -> {
            Map<Long, List<String>> urls = new HashMap<>();
            new String(result.reply(), StandardCharsets.UTF_8)
                    .lines()
                    .forEach(line -> urls.put(
                            Long.parseLong(idIn(line)),
                            List.of(line.substring(line.indexOf(' ') + 1).split(","))));
            return urls;
        });
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        record(StandardCharsets.UTF_8.decode(command).toString());
        return new byte[0];
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return text();
    }

    @Override
    public Snapshot snapshot() {
        byte[] frozen = text();
        return out -> out.write(frozen);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        lines.clear();
        new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().forEach(this::record);
    }

    private void record(String line) {
        if (line.matches("-?[0-9]{1,19} \\S+")) lines.put(idIn(line), line);
    }

    private byte[] text() {
        return String.join("\n", lines.values()).getBytes(StandardCharsets.UTF_8);
    }

    private static String idIn(String line) {
        return line.substring(0, line.indexOf(' '));
    }
}
