package io.hedgerow.sim.internal.kit;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What was seen of a machine at one position, by name: its reply, its digest and so on. Values are {@link Text}. */
public record Facts(Map<String, String> values) {
    static final String DIGEST = "the digest";
    static final String SNAPSHOT = "the snapshot's bytes";
    static final String VIEW = "the state, as compareStatesBy shows it";

    /** A trace keeps the state of every position, so a larger value is kept as its hash. */
    private static final int MAX_KEPT = 8 << 10;

    public Facts() {
        this(new LinkedHashMap<>());
    }

    static Facts of(Applied applied) {
        List<String> timers = new ArrayList<>();
        List<String> events = new ArrayList<>();
        for (Effect effect : applied.effects()) {
            if (effect instanceof Effect.Schedule timer) {
                timers.add("set '" + Text.of(timer.id()) + "' for " + timer.at() + " to " + Text.of(timer.command()));
            } else if (effect instanceof Effect.Cancel cancel) {
                timers.add("cancel '" + Text.of(cancel.id()) + "'");
            } else if (effect instanceof Effect.Publish publish) {
                events.add("'" + Text.of(publish.event()) + "'");
            }
        }
        return new Facts()
                .add("the reply", Text.of(applied.reply()))
                .add("the timers", String.join(", ", timers))
                .add("the events", String.join(", ", events));
    }

    Facts add(String name, String value) {
        values.put(name, value.length() <= MAX_KEPT ? value : value.length() + " bytes with SHA-256 " + hash(value));
        return this;
    }

    Facts add(Facts more) {
        values.putAll(more.values);
        return this;
    }

    /** Throws a {@link Mismatch} for the first of the found facts that is not as it is here. */
    void require(Facts found, String when) {
        found.values.forEach((name, value) -> {
            String expected = values.getOrDefault(name, "");
            if (!expected.equals(value)) throw new Mismatch(name + ", " + when + Text.contrast(expected, value), null);
        });
    }

    private static String hash(String value) {
        try {
            MessageDigest sha = MessageDigest.getInstance("SHA-256");
            return HexFormat.of().formatHex(sha.digest(value.getBytes(StandardCharsets.ISO_8859_1)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
