package io.hedgerow.sim.service;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Does what each command's words say, and keeps a list of notes, which a query gives. */
class Puppet implements StateMachine {
    final List<String> notes = new ArrayList<>();
    Runnable onPull = () -> {};
    ApplyContext lastContext;
    private final int version;

    Puppet(int version) {
        this.version = version;
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        lastContext = context;
        String reply = "";
        for (String order : StandardCharsets.UTF_8.decode(command).toString().split("; ")) reply = obey(order, context);
        return bytes(reply);
    }

    private String obey(String order, ApplyContext context) {
        String[] words = order.split(" ", 4);
        switch (words[0]) {
            case "note" -> notes.add(words[1]);
            case "stamp" -> notes.add(context.time().toString());
            case "set" -> context.schedule(words[1], context.time().plus(Duration.parse(words[2])), bytes(words[3]));
            case "never" -> context.schedule(words[1], Instant.MAX, bytes("note never"));
            case "cancel" -> context.cancel(words[1]);
            case "say" -> context.publish(bytes(words[1]));
            case "pull" -> onPull.run();
            case "time" -> {
                return context.time().toString();
            }
            case "version" -> {
                return Integer.toString(context.version());
            }
            default -> throw new IllegalArgumentException(order);
        }
        return Integer.toString(notes.size());
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return bytes(String.join(" ", notes));
    }

    @Override
    public Snapshot snapshot() {
        byte[] frozen = query(null);
        return out -> out.write(frozen);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        notes.clear();
        Stream.of(text(in.readAllBytes()).split(" "))
                .filter(note -> !note.isEmpty())
                .forEach(notes::add);
    }

    @Override
    public int version() {
        return version;
    }
}
