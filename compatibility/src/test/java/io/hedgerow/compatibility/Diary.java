package io.hedgerow.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** The fixtures' state machine, which must never change. It keeps each command as a line, after its position. */
final class Diary implements StateMachine {
    private String text = "";

    static List<String> read(Group group, Consistency consistency) {
        return new String(group.query(new byte[0], consistency).join().reply(), UTF_8)
                .lines()
                .toList();
    }

    /** Returns the line that was added. */
    static String write(Group group, String entry) {
        return new String(group.submit(entry.getBytes(UTF_8)).join().reply(), UTF_8);
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        String line = context.position() + " " + UTF_8.decode(command);
        text += line + "\n";
        return line.getBytes(UTF_8);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return text.getBytes(UTF_8);
    }

    @Override
    public Snapshot snapshot() {
        String frozen = text;
        return out -> out.write(frozen.getBytes(UTF_8));
    }

    @Override
    public void restore(InputStream in) throws IOException {
        text = new String(in.readAllBytes(), UTF_8);
    }
}
