package io.hedgerow;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Group;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Appends each command to a text, and answers with the whole of it. The command "boom" throws. */
final class Ledger implements StateMachine {
    private final long durablePosition;
    private String text = "";

    Ledger() {
        this(0);
    }

    Ledger(long durablePosition) {
        this.durablePosition = durablePosition;
    }

    @Override
    public long durablePosition(long history) {
        return durablePosition;
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        String word = StandardCharsets.UTF_8.decode(command).toString();
        if (word.equals("boom")) throw new ArithmeticException("boom");
        text += word;
        return text.getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public Snapshot snapshot() {
        byte[] frozen = text.getBytes(StandardCharsets.UTF_8);
        return out -> out.write(frozen);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }

    static String write(Group group, String word) {
        return new String(
                group.submit(word.getBytes(StandardCharsets.UTF_8)).join().reply(), StandardCharsets.UTF_8);
    }

    static String read(Group group) {
        return new String(group.query(new byte[0]).join().reply(), StandardCharsets.UTF_8);
    }
}
