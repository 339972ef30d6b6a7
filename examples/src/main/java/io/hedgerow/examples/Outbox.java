package io.hedgerow.examples;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Messages that wait to be delivered, oldest first. A command is {@code +} or {@code -} and then a message, which it
 * adds or removes. A query answers the oldest message, or nothing.
 */
public final class Outbox implements StateMachine {
    private static final byte[] DONE = {};

    private final Set<String> waiting = new LinkedHashSet<>();

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        String line = Text.of(command);
        if (line.startsWith("+") && line.length() > 1) waiting.add(line.substring(1));
        if (line.startsWith("-")) waiting.remove(line.substring(1));
        return DONE;
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return Text.bytes(waiting.stream().findFirst().orElse(""));
    }

    @Override
    public Snapshot snapshot() {
        List<String> frozen = List.copyOf(waiting);
        return stream -> {
            DataOutputStream out = new DataOutputStream(stream);
            out.writeInt(frozen.size());
            for (String message : frozen) {
                byte[] bytes = Text.bytes(message);
                out.writeInt(bytes.length);
                out.write(bytes);
            }
        };
    }

    @Override
    public void restore(InputStream stream) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        waiting.clear();
        for (int left = in.readInt(); left > 0; left--)
            waiting.add(Text.of(ByteBuffer.wrap(in.readNBytes(in.readInt()))));
    }
}
