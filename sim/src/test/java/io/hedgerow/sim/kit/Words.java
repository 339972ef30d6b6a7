package io.hedgerow.sim.kit;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.random.RandomGenerator;

/** A correct machine that holds a set of words, for faulty ones to extend. {@code +w} adds a word and {@code -w} removes it. */
class Words implements StateMachine {
    Set<String> words = new TreeSet<>();

    static byte[] command(RandomGenerator random) {
        return bytes((random.nextBoolean() ? "+" : "-") + word(random));
    }

    static byte[] lookUp(RandomGenerator random) {
        return bytes(word(random));
    }

    private static String word(RandomGenerator random) {
        return "item" + random.nextInt(12);
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static String text(ByteBuffer bytes) {
        return StandardCharsets.UTF_8.decode(bytes).toString();
    }

    static Snapshot snapshotOf(Iterable<String> words) {
        return out -> out.write(bytes(String.join("\n", words)));
    }

    /** Returns the reply, which shows nothing of the state. */
    String add(String word, ApplyContext context) {
        words.add(word);
        return "ok";
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        String line = text(command);
        if (line.startsWith("+")) return bytes(add(line.substring(1), context));
        words.remove(line.substring(1));
        return bytes("ok");
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return bytes(String.valueOf(words.contains(text(query))));
    }

    @Override
    public Snapshot snapshot() {
        return snapshotOf(List.copyOf(words));
    }

    @Override
    public void restore(InputStream in) throws IOException {
        words.clear();
        addAllFrom(in);
    }

    void addAllFrom(InputStream in) throws IOException {
        text(ByteBuffer.wrap(in.readAllBytes())).lines().forEach(words::add);
    }
}
